#pragma once

#include <cstdio>
#include <whittle/whittle.hpp>

/// Tests take this exit status to mean that the machine cannot run the example.
inline constexpr int kSkipped = 77;

/// Calls `example` with the first GPU's context and the path of its kernel, and returns the program's exit status.
template <class Example>
int run_example(int argc, char** argv, const Example& example) {
  try {
    if (argc != 2) throw whittle::Error(whittle::ErrorKind::usage, "give the path of the example's .cu file");
    return example(whittle::Context::primary(), argv[1]);
  } catch (const whittle::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.kind() == whittle::ErrorKind::environment ? kSkipped : 1;
  }
}
