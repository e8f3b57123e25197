#pragma once

#include "whittle/compiler.hpp"

namespace whittle::cli {

/// The image of compile_struct_writer has this kernel, whose one parameter says where to write the struct.
inline constexpr const char* kStructWriter = "whittle_write_struct";

/// Compiles code that makes a kernel's parameter, counted from 0, from C++ literals, one for each of its members.
/// Throws a usage Error if they do not suit the members.
Image compile_struct_writer(const Compiler& compiler, Request request, const std::string& kernel, size_t parameter,
                            const std::vector<std::string>& members);

}  // namespace whittle::cli
