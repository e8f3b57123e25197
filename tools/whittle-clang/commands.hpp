#pragma once

#include <string>
#include <vector>

#include "invocation.hpp"

namespace whittle::clang_tool {

struct TrimCommand {
  std::vector<std::string> files;
  FlagSources flags;
  std::vector<std::string> kernels;
  std::string output = "-";
  size_t top = 10;
  int runs = 0;
  bool json = false;
};
void run(const TrimCommand& command);

struct BindCommand {
  std::string file;
  FlagSources flags;
  std::string name_space;
  std::string output = "-";
  std::string depfile;
};
void run(const BindCommand& command);

}  // namespace whittle::clang_tool
