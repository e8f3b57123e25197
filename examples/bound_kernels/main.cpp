// Launches the kernels of an ordinary CUDA program, which this one carries as source. No nvcc takes part.

#include <cstdio>

#include "whole_program.cu.hpp"

int main() {
  try {
    const whittle::Context context = whittle::Context::primary();
    const whittle::Stream stream(context);
    const whittle::DeviceMemory data(context, 32 * sizeof(float));
    whole_program::probe(stream, {1, 32}, data.as<float>());
    whole_program::twice(stream, {1, 32}, data.as<float>());
    const float result = data.download<float>()[3];
    std::printf("%s: twice 3 is %g\n", context.device_name().c_str(), static_cast<double>(result));
    return result == 6 ? 0 : 1;
  } catch (const whittle::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.kind() == whittle::ErrorKind::environment ? 77 : 1;
  }
}
