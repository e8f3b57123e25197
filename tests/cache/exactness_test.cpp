#include <atomic>
#include <filesystem>
#include <future>
#include <thread>

#include "helpers.hpp"

namespace whittle::testing {
namespace {

namespace fs = std::filesystem;

struct Layer {
  const char* name;
  bool in_memory;
  HeaderMode mode;
};

class Exactness : public ::testing::TestWithParam<Layer> {
 protected:
  Exactness() { request.header_mode = GetParam().mode; }

  Image compile() const {
    return (GetParam().in_memory ? memory_ : Compiler({.cache = {.folder = folder / "cache"}})).compile(request);
  }
  /// Returns the stored value, and whether the source's key was a hit.
  std::string run() const {
    const Image image = compile();
    return concat(before(after(after(image.code(), "mov."), ", "), ";"),
                  image.report().cache_key == CacheKey::source ? " hit" : " miss");
  }
  std::string define(std::string_view path, int value) const {
    return write_file(folder / path, concat("#define V ", value, "\n"));
  }

  ScratchFolder folder;
  Request request{.source = storing("V", "#include \"h.h\""),
                  .file = folder / "src/k.cu",
                  .arch = "sm_90",
                  .emit = Emit::ptx,
                  .include_dirs = {folder / "first", folder / "second"}};

 private:
  Compiler memory_ = private_compiler();
};

TEST_P(Exactness, SeesAnEditThatKeepsSizeAndTime) {
  const std::string header = define("second/h.h", 1);
  EXPECT_EQ(run(), "1 miss");
  EXPECT_EQ(run(), "1 hit");
  const auto time = fs::last_write_time(header);
  fs::last_write_time(define("second/h.h", 2), time);
  EXPECT_EQ(run(), "2 miss");
}

TEST_P(Exactness, StillHitsAfterATouchOrAnUnrelatedEdit) {
  define("second/h.h", 1);
  define("second/other.h", 1);
  EXPECT_EQ(run(), "1 miss");
  define("second/h.h", 1);
  define("second/other.h", 2);
  EXPECT_EQ(run(), "1 hit");
  define("second/h.h", 3);
  EXPECT_EQ(run(), "3 miss");
}

TEST_P(Exactness, SeesAHeaderThatShadowsAndOneThatGoes) {
  write_file(folder / "second/h.h", "#define NAME <sub/v.h>\n#include NAME\n");
  define("second/sub/v.h", 1);
  EXPECT_EQ(run(), "1 miss");
  EXPECT_EQ(run(), "1 hit");
  define("first/sub/v.h", 2);
  EXPECT_EQ(run(), "2 miss");
  define("src/h.h", 3);
  EXPECT_EQ(run(), "3 miss");
  fs::remove(folder / "src/h.h");
  EXPECT_TRUE(run().starts_with("2 "));
}

TEST_P(Exactness, SeesAShadowWhereQuotesAndAnglesSearchApart) {
  request.source = storing("V", "#include \"h.h\"\n#include <h.h>");
  request.include_dirs = {folder / "quoted", "-", folder / "first", folder / "second"};
  write_file(folder / "quoted/h.h", "\n");
  define("second/h.h", 1);
  EXPECT_EQ(run(), "1 miss");
  define("first/h.h", 2);
  EXPECT_EQ(run(), "2 miss");
}

TEST_P(Exactness, SeesALinkThatIsTurned) {
  define("one.h", 1);
  define("two.h", 2);
  fs::create_directory(folder / "first");
  fs::create_symlink(folder / "one.h", folder / "first/h.h");
  EXPECT_EQ(run(), "1 miss");
  fs::remove(folder / "first/h.h");
  fs::create_symlink(folder / "two.h", folder / "first/h.h");
  EXPECT_EQ(run(), "2 miss");
}

TEST_P(Exactness, SeesWhatHasIncludeFinds) {
  for (const char* probe :
       {"__has_include(<x.h>)", "HAS(<x.h>)", "__has_include(NAME)", "__has_include(\"../first/x.h\")"}) {
    write_file(folder / "second/h.h", concat("#define HAS(h) __has_include(h)\n#define NAME <x.h>\n#if ", probe,
                                             "\n#define V 2\n#else\n#define V 1\n#endif\n"));
    EXPECT_EQ(run(), "1 miss") << probe;
    write_file(folder / "first/x.h", "");
    EXPECT_EQ(run(), "2 miss") << probe;
    fs::remove(folder / "first/x.h");
    EXPECT_TRUE(run().starts_with("1 ")) << probe;
  }
}

TEST_P(Exactness, SeesAnEditDuringTheCompile) {
  for (int delay = 0; delay < 60; delay += 5) {
    define("second/h.h", 1);
    request.source += "\n";
    request.options = {concat("-maxrregcount=", 32 + delay)};  // So that no index serves.
    auto compiling = std::async(std::launch::async, [this] { compile(); });
    std::this_thread::sleep_for(std::chrono::milliseconds(delay));
    fs::rename(define("second/next.h", 2), folder / "second/h.h");
    compiling.get();
    ASSERT_TRUE(run().starts_with("2 ")) << delay;
  }
}

TEST_P(Exactness, KeysOnEveryPartOfTheRequest) {
  request.headers["h.h"] = "#define V 1\n";
  const std::vector<std::function<void()>> changes{[] {},
                                                   [&] { request.headers["h.h"] = "#define V 2\n"; },
                                                   [&] { request.arch = "sm_90a"; },
                                                   [&] { request.defines = {"X"}; },
                                                   [&] { request.options = {"--use_fast_math"}; },
                                                   [&] { request.kernels = {"probe"}; },
                                                   [&] { request.emit = Emit::cubin; },
                                                   [&] { request.header_mode = HeaderMode::minimal; }};
  for (const auto& change : changes) {
    change();
    EXPECT_NE(compile().report().cache_key, CacheKey::source);
    EXPECT_EQ(compile().report().cache_key, CacheKey::source);
  }
}

TEST_P(Exactness, TellsALinkFromACopy) {
  const std::string header =
      write_file(folder / "first/h.h", "#pragma once\n#ifdef V\n#define W 2\n#endif\n#define V\n");
  request.source = storing("W", "#include <h.h>\n#include <again.h>\n#ifndef W\n#define W 1\n#endif");
  fs::create_symlink(header, folder / "first/again.h");
  EXPECT_EQ(run(), "1 miss");
  fs::remove(folder / "first/again.h");
  fs::copy_file(header, folder / "first/again.h");
  EXPECT_EQ(run(), "2 miss");
  EXPECT_EQ(run(), "2 hit");
  fs::remove(folder / "first/again.h");
  fs::create_hard_link(header, folder / "first/again.h");
  EXPECT_TRUE(run().starts_with("1 "));
}

TEST_P(Exactness, SeesALinkThatAComputedIncludeSkipped) {
  const std::string header = write_file(folder / "first/h.h", "#pragma once\n#define V 1\n");
  request.source = storing("V", "#define TEXT(x) #x\n#include <h.h>\n#include TEXT(again.h)");
  fs::create_symlink(header, folder / "first/again.h");
  EXPECT_EQ(run(), "1 miss");
  EXPECT_EQ(run(), "1 hit");
  fs::remove(folder / "first/again.h");
  write_file(folder / "first/again.h", "#undef V\n#define V 2\n");
  EXPECT_EQ(run(), "2 miss");
}

TEST_P(Exactness, GivesUpCachingWhenComputedIncludesHaveTooManyPaths) {
  constexpr int kFolders = 1'000;
  for (int i = 0; i < kFolders; ++i) {
    request.include_dirs.push_back(folder / concat("empty", i));
    fs::create_directory(request.include_dirs.back());
  }
  const auto include_by_macro = [this](int headers) {
    std::string includes = "#define TEXT(x) #x\n#include TEXT(h.h)\n";
    for (int i = 0; i < headers; ++i) {
      write_file(folder / concat("first/h", i, ".h"), "#pragma once\n");
      includes += concat("#include TEXT(h", i, ".h)\n");
    }
    request.source = storing("V", includes);
  };
  define("first/h.h", 1);
  include_by_macro(2);
  EXPECT_EQ(run(), "1 miss");
  EXPECT_EQ(run(), "1 hit");
  // Each name may be in each folder, which passes the limit of 100,000 paths.
  include_by_macro(110);
  EXPECT_EQ(run(), "1 miss");
  EXPECT_EQ(run(), "1 miss");
}

TEST_P(Exactness, IgnoresFlagsInTheEnvironmentAsNvrtcDoes) {
  write_file(folder / "first/h.h", "#ifndef V\n#define V 1\n#endif\n");
  {
    const ScopedVariable prepended("NVRTC_PREPEND_FLAGS", "-DV=2");
    const ScopedVariable appended("NVRTC_APPEND_FLAGS", "-DV=2");
    EXPECT_EQ(run(), "1 miss");
  }
  EXPECT_EQ(run(), "1 hit");
}

TEST_P(Exactness, SeesAProbeHoweverItIsSpelled) {
  const auto test = [](std::string_view condition) {
    return concat("#if ", condition, "\n#define V 2\n#else\n#define V 1\n#endif\n");
  };
  fs::create_directories(folder / "first/z");
  const std::string macros = "#define NAME o\n#define HAS(x) __has_include(x)\n#define SAME(x) x\n";
  for (const std::string& text :
       {test("__has_include(<z//o.h>)"), test("0 * __has_include(<y//y.h>) + __has_include(<z/o.h>)"),
        test("HAS(<z/NAME.h>)"), test("SAME(__has_include(<z/NAME.h>))"), test("HAS(<z/OPTION.h>)"),
        "#define IT __has_include(<z/NAME.h>)\n" + test("IT"),
        std::string("constexpr int V = 1 + __has_include(<z/o.h>);\n")}) {
    request.defines = {"OPTION=o"};
    write_file(folder / "second/h.h", macros + text);
    fs::remove(folder / "first/z/o.h");
    EXPECT_TRUE(run().starts_with("1 ")) << text;
    write_file(folder / "first/z/o.h", "");
    EXPECT_TRUE(run().starts_with("2 ")) << text;
  }
}

TEST_P(Exactness, StoresNothingThatTheScanCannotAccountFor) {
  request.options = {"-std=c++14"};
  request.source = storing("V", "?\?=include \"h.h\"");
  define("second/h.h", 1);
  EXPECT_EQ(run(), "1 miss");
  define("first/h.h", 2);
  EXPECT_EQ(run(), "2 miss");
}

TEST_P(Exactness, StoresNothingForAnOptionThatNamesAFile) {
  request.source = storing("1");
  request.emit = Emit::cubin;
  const std::string file = write_file(folder / "options.txt", "-O1\n");
  const auto is_stored = [this](std::vector<std::string> options) {
    request.options = std::move(options);
    compile();
    return compile().report().cache != CacheOutcome::miss;
  };
  EXPECT_FALSE(is_stored({"-Xptxas", "--options-file=" + file}));
  EXPECT_FALSE(is_stored({"-Xptxas=-optf", "-Xptxas=" + file}));
  EXPECT_TRUE(is_stored({"-Xptxas", "-dlcm=cg", "--maxrregcount", "32"}));
  EXPECT_TRUE(is_stored({"-Xcudafe", "--diag_suppress=177"}));
  EXPECT_EQ(compile().report().header_mode, GetParam().mode);
}

TEST_P(Exactness, DoesNotFreezeTheClock) {
  write_file(folder / "second/h.h", "#define V __TIME__[7]\n");
  run();
  EXPECT_TRUE(run().ends_with("miss"));
  define("second/h.h", 1);
  run();
  request.source = storing("__DATE__[0]", "#include \"h.h\"");
  run();
  EXPECT_TRUE(run().ends_with("miss"));
}

TEST_P(Exactness, AHitHasTheNamesAndTheLog) {
  request.source = "template <class T> __global__ void k(T* p) { int unused; }";
  request.kernels = {"k<int>"};
  request.options = {"--ptxas-options=-v"};
  const Image first = compile();
  const Image second = compile();
  EXPECT_EQ(second.report().cache, GetParam().in_memory ? CacheOutcome::memory : CacheOutcome::disk);
  EXPECT_EQ(second.symbol("k<int>"), "_Z1kIiEvPT_");
  EXPECT_EQ(second.log(), first.log());
  EXPECT_TRUE(has_text(second.log(), "never referenced"));
  EXPECT_TRUE(has_text(second.log(), "registers"));
}

INSTANTIATE_TEST_SUITE_P(Cache, Exactness,
                         ::testing::Values(Layer{"Memory", true, HeaderMode::sliced},
                                           Layer{"Disk", false, HeaderMode::sliced},
                                           Layer{"DiskWithStockHeaders", false, HeaderMode::stock}),
                         [](const auto& test) { return test.param.name; });

TEST(Cache, AProgramMayPromiseThatItsHeadersStay) {
  const ScratchFolder folder;
  const Compiler compiler({.cache = {.use_disk = false, .assume_headers_unchanged = true}});
  const Request request =
      ptx_request(storing("V", concat("#include \"", write_file(folder / "h.h", "#define V 1"), "\"")));
  compiler.compile(request);
  fs::remove(folder / "h.h");
  EXPECT_EQ(compiler.compile(request).report().cache, CacheOutcome::memory);
}

}  // namespace
}  // namespace whittle::testing
