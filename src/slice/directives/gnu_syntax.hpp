#pragma once

#include <string>
#include <string_view>

namespace whittle::slice {

/// Rewrites preprocessed text that was meant for nvcc into what NVRTC's front end takes, in terms of
/// headers_minimal/nvcc/gnu.h. The user's tokens stay on their lines, and NVRTC's built-in header stays as it is.
///
///     int f() __asm__("g");                 int f();
///     _Complex float z; __real__ z = 1;     ::__whittle::complex<float> z; * z = 1;
///     List<__integer_pack(N)...>            ::__whittle::index_list<List, (N)>
///     pow(x, 2)                             pow__nvcc(x, 2)
std::string lower_gnu_syntax(std::string_view preprocessed);

/// Gives the functions that lower_gnu_syntax renamed their own names back, in a compiler's log.
std::string restore_renamed_functions(std::string_view log);

}  // namespace whittle::slice
