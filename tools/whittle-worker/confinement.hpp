#pragma once

#include <string>
#include <vector>

namespace whittle::workers {

/// From now on, the C library shows this process, NVRTC included, no file outside the folders, and writes none.
/// It needs the definitions in file_guard.cpp to be exported.
void guard_files(const std::vector<std::string>& folders);

/// Has the kernel refuse the same, and also TCP and signals to other processes. It does not hide that a file exists.
/// Returns false if the kernel has no Landlock. The process must have only one thread.
bool enter_landlock(const std::vector<std::string>& folders);

}  // namespace whittle::workers
