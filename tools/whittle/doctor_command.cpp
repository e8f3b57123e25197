#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cache/folder.hpp"
#include "cache/settings.hpp"
#include "commands.hpp"
#include "support/helper_programs.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "toolkit/driver.hpp"
#include "toolkit/installation.hpp"
#include "whittle/whittle.hpp"

namespace whittle::cli {
namespace {

struct Finding {
  std::string part;
  bool is_ok;
  std::string detail;  ///< This says what was found, or gives the remedy.
};

/// Returns whether anything can be compiled.
bool examine_toolkit(std::vector<Finding>& findings) {
  try {
    const ToolkitInfo info = Compiler({.cache = {.use_disk = false}}).toolkit();
    findings.push_back(
        {"NVRTC", true, concat(info.major, ".", info.minor, " at ", info.library, ", through ", info.found_through)});
    findings.push_back({"targets", true, concat("sm_", join(info.architectures, ", sm_"))});
    findings.push_back({"slicing", info.slicing_problem.empty(),
                        info.slicing_problem.empty() ? "works" : info.slicing_problem + "; stock headers serve"});
    for (const auto& [part, mark] : {std::pair{"CUDA headers", "cuda_fp16.h"}, {"CCCL headers", "cub/cub.cuh"}}) {
      const auto folder = std::ranges::find_if(
          info.include_dirs, [name = mark](const std::string& f) { return stamp_of(path_in(f, name)).has_value(); });
      const bool found = folder != info.include_dirs.end();
      findings.push_back(
          {part, found, found ? *folder : concat("kernels without them still compile; ", toolkit::kInstallHeaders)});
    }
    const std::string linker = toolkit::find_sibling(toolkit::find_installation(info.library), "libnvJitLink.so.");
    findings.push_back(
        {"nvJitLink", !linker.empty(),
         linker.empty() ? "only linking needs it; install conda's libnvjitlink or pip's nvidia-nvjitlink" : linker});
    return true;
  } catch (const Error& error) {
    findings.push_back({"NVRTC", false, error.what()});
    return false;
  }
}

void examine_gpus(std::vector<Finding>& findings) {
  try {
    const toolkit::Driver& driver = toolkit::Driver::get();
    findings.push_back({"driver", true, concat("for CUDA ", driver.version().name())});
    for (int device = 0; device < Context::device_count(); ++device) {
      findings.push_back(
          {concat("GPU ", device), true, concat(driver.name_of(device), ", sm_", driver.architecture_of(device))});
    }
  } catch (const Error& error) {
    findings.push_back({"driver", false, concat(error.what(), "; compiling does not")});
  }
  findings.push_back({"default target", true, default_arch()});
}

Finding examine_cache() {
  const std::string folder = cache::folder_for({});
  try {
    const cache::Folder layout(folder);
    layout.require_private();
    std::string nearest = layout.root();
    while (!nearest.empty() && !stamp_of(nearest)) nearest = folder_of(nearest);
    if (folder.empty() || ::access(nearest.empty() ? "." : nearest.c_str(), W_OK | X_OK) != 0) {
      throw std::system_error(std::make_error_code(std::errc::permission_denied), "cannot write '" + folder + "'");
    }
    return {"cache", true, folder};
  } catch (const std::system_error& error) {
    return {"cache", false, concat(error.what(), "; set WHITTLE_CACHE_DIR to a folder of your own")};
  }
}

}  // namespace

int run(const DoctorCommand& command) {
  std::vector<Finding> findings{{"Whittle", true, version()}};
  const bool can_compile = examine_toolkit(findings);
  examine_gpus(findings);
  findings.push_back(examine_cache());
  for (const auto& [part, name] : {std::pair{"worker", "whittle-worker"}, {"drop-in", "libwhittle-nvrtc.so"}}) {
    const std::string path = find_helper_program(name);
    findings.push_back(
        {part, !path.empty(), path.empty() ? concat(name, " belongs in lib/whittle of this prefix") : path});
  }
  Json json = Json::object();
  std::vector<std::vector<std::string>> rows;
  for (const Finding& finding : findings) {
    json[finding.part] = {{"ok", finding.is_ok}, {"detail", finding.detail}};
    rows.push_back({finding.is_ok ? "ok" : "missing", finding.part, finding.detail});
  }
  print(command.json ? to_text(json) : table(rows, 3));
  return can_compile ? kDone : kMachineLacks;
}

}  // namespace whittle::cli
