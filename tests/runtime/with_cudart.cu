// Whittle inside a program that uses the CUDA runtime. Exits with 77 where there is no GPU.
#include <cuda_runtime.h>

#include <cstdio>
#include <string>

#include "whittle/whittle.hpp"

__global__ void ahead_of_time(int* out, int value) { *out = value; }
__device__ int counter = 41;

static int failures = 0;
#define EXPECT(condition) ((condition) ? 0 : (std::printf("line %d: not so: %s\n", __LINE__, #condition), ++failures))

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 77;
  whittle::watch_modules();
  int* out = nullptr;
  cudaStream_t theirs = nullptr;
  cudaMalloc(&out, sizeof *out);
  cudaStreamCreate(&theirs);
  const auto context = whittle::Context::current();
  EXPECT(context == whittle::Context::primary());
  const auto stream = whittle::Stream::borrow(theirs, whittle::Tracking::exact);
  const auto result = whittle::DeviceMemory::borrow(context, reinterpret_cast<CUdeviceptr>(out), sizeof *out);

  ahead_of_time<<<1, 1, 0, theirs>>>(out, 1);
  stream.account(1);
  const auto kernel = whittle::Kernel::from_global(ahead_of_time);
  stream.launch(kernel, {}, out, 2);
  EXPECT(result.download<int>()[0] == 2);
  EXPECT(stream.queue().completed == 2);
  EXPECT(kernel.name() == "ahead_of_time");
  EXPECT(kernel.module().global("counter").download<int>()[0] == 41);
  try {
    stream.launch(kernel, {}, out, 2.0F);
    EXPECT(!"a float passed for an int");
  } catch (const whittle::Error& error) {
    EXPECT(error.kind() == whittle::ErrorKind::usage);
  }

  const auto ours = whittle::jit("__global__ void twice(int* out) { *out *= 2; }", "twice");
  stream.launch(ours, {}, out);
  EXPECT(result.download<int>()[0] == 4);

  int seen_ours = 0;
  int seen_theirs = 0;
  for (const whittle::LoadedModule& module : context.modules()) {
    seen_ours += module.loaded_by_whittle && module.handle == ours.module().handle();
    if (module.loaded_by_whittle || module.cubin.find("ahead_of_time") == std::string::npos) continue;
    ++seen_theirs;
    EXPECT(module.handle == kernel.module().handle());
  }
  EXPECT(seen_ours == 1);
  EXPECT(seen_theirs == 1);
  EXPECT(cudaGetLastError() == cudaSuccess);
  return failures;
}
