#include "helpers.hpp"

namespace whittle::testing {
namespace {

void replace_once(std::string& text, std::string_view from, std::string_view to) {
  text.replace(text.find(from), from.size(), to);
}

struct Edit {
  const char* name;
  CacheKey key;
  const char* from;  ///< This text is in the source or in the header.
  const char* to;
  std::function<void(Request&)> before = [](Request&) {};
  std::function<void(Request&)> after = [](Request&) {};
};

auto with_option(const char* option) {
  return [option](Request& request) { request.options.emplace_back(option); };
}

auto with_statement(const char* statement) {
  return [statement](Request& request) { replace_once(request.source, "/*more*/", statement); };
}

void only_first(Request& request) { request.kernels = {"first"}; }
void as_for_nvcc(Request& request) { request.source = concat("#include <cstdint>\n", request.source, "int main() {}"); }
void as_ptx_with_lines(Request& request) {
  request.arch = "compute_90";
  request.emit = Emit::ptx;
  request.options = {"-lineinfo"};
}
void as_lto_ir(Request& request) {
  request.emit = Emit::ltoir;
  request.options = {"-dlto"};
}
void keep_request(Request& /*request*/) {}
void rename_file(Request& request) { request.file = "elsewhere/other.cu"; }

// clang-format off
const std::vector<Edit> kSliceEdits{
  {"AComment", CacheKey::slice, "#include", "// New.\n#include"},
  {"Layout", CacheKey::slice, "*p = used(*p);", "\n*p=used( *p )\n;"},
  {"AMacroForTheSameTokens", CacheKey::slice, "*p = 2;", "\n#define TWO 2\n*p = TWO;"},
  {"AnotherKernel", CacheKey::slice, "*p = 2;", "*p = 3;", only_first},
  {"ANewKernel", CacheKey::slice, "*p = 2; }", "*p = 2; }\n__global__ void third() {}", only_first},
  {"AnUnreachedFunction", CacheKey::slice, "return 20;", "return 21;"},
  {"ANewDeclarationInTheHeader", CacheKey::slice, "template", "struct New {};\ntemplate"},
  {"AnUnusedDefine", CacheKey::slice, "", "", keep_request, with_option("-DUNUSED=1")},
  {"TheFilesName", CacheKey::slice, "", "", keep_request, rename_file},
  {"AWarningThatMoves", CacheKey::slice, "__global__", "\n\n__global__", with_statement("int unused;"), rename_file},
  {"ACommentInAFileForNvcc", CacheKey::slice, "__global__", "// New.\n__global__", as_for_nvcc},
  {"ACommentBelowLineInformation", CacheKey::slice, "*p = 2; }", "*p = 2; }\n// New.", as_ptx_with_lines},
  {"TheKernel", CacheKey::none, "used(*p);", "used(*p) + 1;"},
  {"AReachedFunction", CacheKey::none, "x + 10", "x + 11"},
  {"ABetterOverload", CacheKey::none, "template", "inline __device__ int used(int) { return 5; }\ntemplate"},
  {"AnOption", CacheKey::none, "", "", keep_request, with_option("-maxrregcount=32")},
  {"ABlankThatPartsTwoTokens", CacheKey::none, "p[1]++ + p[2]", "p[1]+ ++p[2]", with_statement("*p = p[1]++ + p[2];")},
  {"APragma", CacheKey::none, "unroll 2", "unroll 4", with_statement("\n#pragma unroll 2\nfor (int i = 1; i < *p; ++i) p[i] = i;")},
  {"ALineThatIsRead", CacheKey::none, "__global__", "\n__global__", with_statement("p[1] = __LINE__;")},
  {"AnAssertThatMoves", CacheKey::none, "__global__", "\n__global__", with_statement("assert(*p);")},
  {"LineInformation", CacheKey::none, "__global__", "\n__global__", as_ptx_with_lines},
  {"ACubinThatRecordsItsFiles", CacheKey::none, "*p = 2; }", "*p = 2; }\n// New.", with_option("-lineinfo")},
  {"LinesInLtoIr", CacheKey::none, "__global__", "\n__global__", as_lto_ir},
  {"AWarnedLineOfNoFile", CacheKey::none, "int unused", "int   unused", with_statement("\n#line 9 \"gone.py\"\nint unused;")},
  {"AFileNameThatIsRead", CacheKey::none, "", "", with_statement("printf(\"%s\", __builtin_FILE());"), rename_file},
  {"AWarnedLineThatIsSplit", CacheKey::none, "int unused;", "\nint unused;\n", with_statement("int unused;")},
};
// clang-format on

std::vector<int> registers_of(const Image& image) {
  std::vector<int> registers;
  for (const KernelInfo& kernel : image.kernels()) {
    if (kernel.resources) registers.push_back(kernel.resources->registers);
  }
  return registers;
}

class SliceKey : public ::testing::TestWithParam<Edit> {};

TEST_P(SliceKey, HitsOnlyIfTheCodeCannotChange) {
  const Edit& edit = GetParam();
  const ScratchFolder folder;
  std::string header =
      "template <class T> __device__ T used(T x) { return x + 10; }\n"
      "inline __device__ int unreached() { return 20; }\n";
  Request request{.source =
                      "#include <h.h>\n__global__ void first(int* p) { *p = used(*p); /*more*/ }\n"
                      "__global__ void second(int* p) { *p = 2; }\n",
                  .file = "k.cu",
                  .arch = "sm_90",
                  .include_dirs = {folder / "include"}};
  const auto compile = [&] {
    write_file(folder / "include/h.h", header);
    return Compiler({.cache = {.folder = folder / "cache"}}).compile(request);
  };
  edit.before(request);
  EXPECT_EQ(compile().report().cache_key, CacheKey::none);
  replace_once(contains(request.source, edit.from) ? request.source : header, edit.from, edit.to);
  edit.after(request);
  const Image image = compile();
  EXPECT_EQ(image.report().cache_key, edit.key);
  EXPECT_EQ(image.report().cache, edit.key == CacheKey::none ? CacheOutcome::miss : CacheOutcome::disk);
  const Image fresh = private_compiler().compile(request);
  EXPECT_TRUE(image.code() == fresh.code());
  EXPECT_EQ(image.log(), fresh.log());
  EXPECT_EQ(registers_of(image), registers_of(fresh));
  EXPECT_EQ(compile().report().cache_key, CacheKey::source);
}

INSTANTIATE_TEST_SUITE_P(Cache, SliceKey, ::testing::ValuesIn(kSliceEdits),
                         [](const auto& test) { return test.param.name; });

TEST(Cache, TheSliceKeyServesWorkers) {
  const Compiler compiler = private_compiler();
  const Image first = compiler.compile_async(ptx_request(storing("1234"))).get();
  const Image second = compiler.compile_async(ptx_request(storing("1234", "// New."))).get();
  EXPECT_EQ(second.report().site, Site::worker);
  EXPECT_EQ(second.report().cache_key, CacheKey::slice);
  EXPECT_EQ(second.code(), first.code());
  EXPECT_EQ(compiler.compile(ptx_request(storing("1234", "// Newer."))).report().cache_key, CacheKey::slice);
}

TEST(Cache, TheSliceKeyIsNotUsedUnlessImagesMayBeReused) {
  const Compiler compiler({.cache = {.use_disk = false, .reuse_images = false}});
  compiler.compile(ptx_request(storing("1234")));
  EXPECT_EQ(compiler.compile(ptx_request(storing("1234", "// New."))).report().cache_key, CacheKey::none);
}

TEST(Cache, TheCommandLineSaysWhichKeyHit) {
  const ScratchFolder folder;
  for (const auto& [comment, key] : {std::pair{"", "none"}, {"", "source"}, {"// New.", "slice"}}) {
    const Finished done = whittle_cli(
        {"compile", write_file(folder / "k.cu", storing("1", comment)), "--arch=sm_90", "--json", "-o", folder / "k"},
        {"WHITTLE_CACHE_DIR=" + folder / "cache"});
    EXPECT_EQ(before(after(after(done.output, "\"cache_key\""), "\""), "\""), key);
  }
}

}  // namespace
}  // namespace whittle::testing
