#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/sent_files.hpp"

namespace whittle::workers {

/// From now on, the C library shows this process, NVRTC included, no file outside the folders, and writes none.
/// It needs the definitions in file_guard.cpp to be exported.
void guard_files(const std::vector<std::string>& folders);

/// Until the next call, the C library shows these files too, and notes in them each path that it refuses to open. No
/// other thread may be running.
void show_files(std::shared_ptr<const SentFiles> sent);

/// Has Linux refuse what guard_files refuses, and all else that Landlock can. It does not hide that a file exists.
/// Returns false if the system has no Landlock. The process must have only one thread.
bool enter_landlock(const std::vector<std::string>& folders);

}  // namespace whittle::workers
