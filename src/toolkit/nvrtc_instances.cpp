#include "toolkit/nvrtc_instances.hpp"

#include <dlfcn.h>

#include <utility>

#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {
namespace {

/// A copy takes over 100 MB, and NVRTC cannot be unloaded.
constexpr size_t kMostCopies = 15;

/// The loader knows a library by its path's spelling too, and an earlier copy may have had this descriptor's number.
std::string as_new_to_the_loader(std::string path) {
  while (::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) path.insert(0, "/.");
  return path;
}

}  // namespace

NvrtcInstances::NvrtcInstances(const Nvrtc& original, Installation installation)
    : original_(original), installation_(std::move(installation)), stamp_(stamp_of(installation_.library)) {}

const Nvrtc& NvrtcInstances::instance_for(const std::string& lasting_options) {
  const std::lock_guard lock(mutex_);
  if (const auto known = by_options_.find(lasting_options); known != by_options_.end()) return *known->second;
  const Nvrtc& instance = std::exchange(is_original_unused_, false) ? original_ : load_copy();
  by_options_.emplace(lasting_options, &instance);
  return instance;
}

void NvrtcInstances::note_foreign_compile(const std::string& lasting_options) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_original_unused_, false)) by_options_.emplace(lasting_options, &original_);
  std::erase_if(by_options_, [&](const auto& use) { return use.second == &original_ && use.first != lasting_options; });
}

/// The loader gives one instance for one file, whatever path leads to it.
const Nvrtc& NvrtcInstances::load_copy() {
  const auto refuse = [](std::string_view why) {
    return Error(ErrorKind::environment,
                 concat("these options need another instance of NVRTC, but ", why, "; compile in workers instead"));
  };
  if (copies_.size() == kMostCopies) throw refuse(concat("this process has ", kMostCopies + 1, " already"));
  try {
    const std::string content = read_file(installation_.library);
    if (stamp_of(installation_.library) != stamp_) throw refuse("its file has changed since it was loaded");
    const File file = File::anonymous();
    file.write(content);
    Installation copy = installation_;
    copy.library = as_new_to_the_loader(file.path());
    log_info("an earlier compile has left other options in force in NVRTC, so a copy of it is loaded");
    return copies_.emplace_back(copy);
  } catch (const std::system_error& error) {
    throw refuse(error.what());
  }
}

}  // namespace whittle::toolkit
