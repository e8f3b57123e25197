#include "helpers.hpp"

// Stock NVRTC keeps some options in force for all later compiles of its process.

namespace whittle::testing {
namespace {

/// With -restrict, this loads through the read-only cache, which is wrong if the two pointers are equal.
constexpr const char* kInPlace = R"(
  struct Table { int values[8]; };
  __global__ void k(const int* in, int* out, const __grid_constant__ Table table) {
    out[threadIdx.x] = in[threadIdx.x] + table.values[*in];
    __syncthreads();
    out[32 + threadIdx.x] = in[threadIdx.x ^ 1];
  })";

Request request_with(std::vector<std::string> options) {
  Request request = ptx_request(kInPlace);
  request.options = std::move(options);
  return request;
}

std::string in_new_worker(const Request& request) { return private_compiler().compile_async(request).get().code(); }

const std::vector<std::vector<std::string>> kSequence{{"-restrict"},       {},          {"-G"},
                                                      {"--use_fast_math"}, {"-DAGAIN"}, {"-restrict", "-DAGAIN"}};

TEST(LastingOptions, ChangeNoLaterCompileInThisProcess) {
  for (const std::vector<std::string>& options : kSequence) {
    const Request request = request_with(options);
    EXPECT_EQ(private_compiler().compile(request).code(), in_new_worker(request)) << join(options, " ");
  }
}

TEST(LastingOptions, ChangeNoLaterCompileInAWorker) {
  const Compiler compiler({.cache = {.use_disk = false, .reuse_images = false}, .workers = {.count = 1}});
  for (const std::vector<std::string>& options : kSequence) {
    const Request request = request_with(options);
    EXPECT_EQ(compiler.compile_async(request).get().code(), in_new_worker(request)) << join(options, " ");
  }
}

}  // namespace
}  // namespace whittle::testing
