#pragma once

namespace whittle::cli {

/// Sets malloc up for a process that compiles and exits. The library leaves this to the program that links it.
void tune_allocator();

}  // namespace whittle::cli
