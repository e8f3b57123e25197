// This calls NVRTC as a program that knows nothing of Whittle does, so that `whittle exec` can stand in.

#include <dlfcn.h>
#include <nvrtc.h>

#include "figures.hpp"
#include "support/source_text.hpp"
#include "toolkit/installation.hpp"

namespace whittle::benchmark {

int compile_with_pch(const std::vector<std::string>& words) {
  const toolkit::Installation installation = toolkit::find_installation({});
  void* const library = ::dlopen(installation.library.c_str(), RTLD_LAZY);
  const auto create = reinterpret_cast<decltype(&nvrtcCreateProgram)>(::dlsym(library, "nvrtcCreateProgram"));
  const auto compile = reinterpret_cast<decltype(&nvrtcCompileProgram)>(::dlsym(library, "nvrtcCompileProgram"));
  std::vector<std::string> options{"-arch=sm_90", "--pch"};
  for (const std::string& folder : installation.include_dirs) options.push_back("-I" + folder);
  std::vector<const char*> pointers(options.size());
  for (size_t i = 0; i < options.size(); ++i) pointers[i] = options[i].c_str();
  nvrtcProgram program = nullptr;
  create(&program, read_source(words.at(0)).c_str(), words[0].c_str(), 0, nullptr, nullptr);
  return compile(program, static_cast<int>(pointers.size()), pointers.data());
}

}  // namespace whittle::benchmark
