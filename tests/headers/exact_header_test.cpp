#include "helpers.hpp"

namespace whittle::testing {
namespace {

// Users keep such files, so this one must work in every release.
constexpr std::string_view kFormat1 =
    "// Whittle exact header, format 1\r\n"
    "// Options: \"-arch=sm_90\" \"--fmad=false\"\r\n"
    "// Replaces: \"absent/library.h\"\r\n"
    "#define __global__ __attribute__((global))\r\n";

TEST(ExactHeader, Format1OpensAndAnEditIsSeen) {
  const ScratchFolder folder;
  const Compiler compiler = private_compiler();
  Request request = ptx_request(storing("V", "#include <absent/library.h>"));
  request.options = {"--fmad=false"};
  for (const int value : {1234, 4321}) {
    request.exact_header = write_file(folder / "exact.h", concat(kByteOrderMark, kFormat1, "#define V ", value, "\n"));
    const Image image = compiler.compile(request);
    EXPECT_EQ(image.report().header_mode, HeaderMode::exact);
    EXPECT_TRUE(has_constant(image, value));
  }
}

}  // namespace
}  // namespace whittle::testing
