#include "struct_argument.hpp"

#include "compiler/job.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

// Braces refuse a value that its member cannot hold. If they would also take one more value, then a member has none.
constexpr std::string_view kWriterSource = R"(
namespace whittle_struct {
template <int whittle_i, class whittle_T, class... whittle_Ts> struct whittle_nth : whittle_nth<whittle_i - 1, whittle_Ts...> {};
template <class whittle_T, class... whittle_Ts> struct whittle_nth<0, whittle_T, whittle_Ts...> { using type = whittle_T; };
template <class> struct whittle_parameter;
template <class... whittle_Ts> struct whittle_parameter<void (*)(whittle_Ts...)> : whittle_nth<WHITTLE_PARAMETER, whittle_Ts...> {};
template <class whittle_T> __device__ auto whittle_fits(int) -> decltype(whittle_T{WHITTLE_MEMBERS}, char());
template <class whittle_T> __device__ long whittle_fits(long);
template <class whittle_T> __device__ auto whittle_takes_more(int) -> decltype(whittle_T{WHITTLE_MEMBERS, 0}, char());
template <class whittle_T> __device__ long whittle_takes_more(long);
}
extern "C" __global__ void whittle_write_struct(void* whittle_out) {
  using whittle_T = whittle_struct::whittle_parameter<decltype(&WHITTLE_KERNEL)>::type;
  static_assert(sizeof(whittle_struct::whittle_fits<whittle_T>(0)) == 1, "");
  static_assert(sizeof(whittle_struct::whittle_takes_more<whittle_T>(0)) != 1, "");
  const whittle_T whittle_value{WHITTLE_MEMBERS};
  memcpy(whittle_out, &whittle_value, sizeof whittle_value);
}
)";

}  // namespace

Image compile_struct_writer(const Compiler& compiler, Request request, const std::string& kernel, size_t parameter,
                            const std::vector<std::string>& members) {
  request = compiler::with_source_text(std::move(request));
  request.source += concat("\n\n#define WHITTLE_KERNEL ", kernel, "\n#define WHITTLE_PARAMETER ", parameter,
                           "\n#define WHITTLE_MEMBERS ", join(members, ", "), kWriterSource);
  request.kernels = {kStructWriter};
  request.exact_header.clear();
  std::erase_if(request.options, [](const std::string& option) {
    return option.ends_with("-rdc=true") || option.ends_with("-relocatable-device-code=true");
  });
  try {
    return compiler.compile(request);
  } catch (const CompileError&) {
    throw Error(ErrorKind::usage,
                "a struct takes one number for each of its members, in order, which that member can hold");
  }
}

}  // namespace whittle::cli
