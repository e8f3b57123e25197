#pragma once

#include "tune/test_bench.hpp"

namespace whittle::tuner {

/// Returns a bench that launches as the request says. When it goes, the outputs hold what they did before.
std::unique_ptr<TestBench> gpu_bench(const TuneRequest& request, const Compiler& compiler, const Context& context);

/// Returns the name of the kernel to tune in the image of `request`.
std::string kernel_to_tune(const Request& request, const Image& image);

}  // namespace whittle::tuner
