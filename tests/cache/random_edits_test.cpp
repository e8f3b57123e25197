#include <array>
#include <random>

#include "helpers.hpp"
#include "image/ptx_compare.hpp"

namespace whittle::testing {
namespace {

/// Holds the forms that one part of a project can take, of which the first is the original.
using Forms = std::vector<std::string_view>;

// clang-format off
const std::vector<Forms> kLibraryForms{
  {"#pragma once"},
  {"namespace lib {"},
  {"template <class T> struct Traits { static constexpr int size = sizeof(T); };",
   "template <class T> struct Traits { static constexpr int size = sizeof(T) + 1; };",
   "template <class T> struct Traits { static constexpr int size = sizeof(T), other = 2; };"},
  {"", "template <> struct Traits<float> { static constexpr int size = 40; };",
   "template <> struct Traits<struct Unused> { static constexpr int size = 50; };"},
  {"template <class T> __device__ int pick(T) { return 100; }", "template <class T> __device__ int pick(T) { return 101; }",
   "template <class T> __device__ int pick(T) { return __LINE__; }"},
  {"", "inline __device__ int pick(int) { return 200; }", "template <class T> __device__ int pick(T*) { return 300; }",
   "template <class T> __device__ int pick(T*) { return 301; }"},
  {"inline __device__ int unreached() { return 1; }", "inline __device__ int unreached() { return 2; }", ""},
  {"", "#pragma pack(push, 1)", "#pragma pack(push, 2)"},
  {"struct Pair { char a; int b; };", "struct Pair { char a; long b; };", "struct alignas(32) Pair { char a; int b; };"},
  {"#pragma pack()"},
  {"}"}};

const std::vector<Forms> kHeaderForms{
  {"#include <lib.h>"},
  {"#ifndef SCALE\n#define SCALE 3\n#endif", "#ifndef SCALE\n#define SCALE 4\n#endif", "#undef SCALE\n#define SCALE (1 + 2)"},
  {"inline __device__ int scaled(int x) { return x * SCALE; }", "inline __device__ int scaled(int x) { assert(x); return x * SCALE; }",
   "inline __device__ int scaled(int x) {\n  int idle;\n  return x * SCALE;\n}", "__noinline__ inline __device__ int scaled(int x) { return x * SCALE; }"},
  {"", "__device__ int counter = 1;", "static __device__ int counter = 2;"}};

const std::vector<Forms> kSourceForms{
  {"#include \"own.h\""},
  {"template <class T> __device__ int sum(T* p) { return lib::pick(*p) + lib::Traits<T>::size; }",
   "template <class T> __device__ int sum(T* p) { return lib::pick(p) + lib::Traits<T>::size; }",
   "template <class T>\n__device__ int sum(T* p) {\n  T spare;\n  return lib::pick(*p) + lib::Traits<T>::size;\n}"},
  {"__global__ void first(int* p, float* q) {"},
  {"  *p = sum(p) + sum(q);", "  *p = sum(p)+sum(q);", "  *p = sum(p) - sum(q);", "  *p = sum(p) +\n  sum(q);", "  *p = sum(p) + __LINE__;"},
  {"", "#pragma unroll 2", "#pragma unroll 4"},
  {"  for (int i = 1; i < *p; ++i) q[i] = q[i] * q[0] / i;", "  for (int i = 1; i < *p; ++i) q[i] = q[i] * q[0] / i++ + i;",
   "  for (int i = 1; i < *p; ++i) q[i] = q[i] * q[0] / i + ++i;"},
  {"", "  int unused;", "  int unused; int other;", "  int unused;\n  int other;", "  p[1] = __FILE__[sizeof(__FILE__) - 5];", "  p[1] = missing;"},
  {"  p[2] = scaled(sizeof(lib::Pair) + p[3]);\n}"},
  {"__global__ void second(int* p) { *p = 1; }", "__global__ void second(int* p) { *p = 2; }", "__global__ void second(int* p) { *p = lib::pick(p); }"},
  {"", "namespace { __global__ void hidden(int* p) { *p = 3; } }", "static __device__ int last; __global__ void third(int* p) { last = *p; }"}};
// clang-format on

const Forms kLayout{"", "\n", "// A comment.\n", "/* Two\nlines. */ "};
const Forms kOptionForms{"-DUNUSED=1",      "-DUNUSED=2",  "-DSCALE=3", "-DSCALE=5", "-DNDEBUG",
                         "--use_fast_math", "-fmad=false", "-lineinfo", "-rdc=true", "-w"};

class EditedProject {
 public:
  explicit EditedProject(unsigned seed) : random_(seed) {}

  void edit() {
    switch (random_() % 10) {
      case 0:
        option_ = choose(kOptionForms);
        break;
      case 1:
        file_ = choose({"a/k.cu", "a/j.cu", "b/k.cu"});
        break;
      case 2:
        kernel_ = choose({"", "first", "second"});
        break;
      default:
        Text& text = texts_[random_() % texts_.size()];
        const size_t part = random_() % text.parts.size();
        if (random_() % 3 == 0) {
          text.parts[part].layout = choose(kLayout);
        } else {
          text.parts[part].form = random_() % (*text.forms)[part].size();
        }
    }
  }

  Request save() const {
    write_file(folder_ / "include/lib.h", texts_[0].print());
    write_file(folder_ / "include/own.h", texts_[1].print());
    Request request{.file = write_file(folder_ / file_, texts_[2].print()),
                    .arch = "compute_90",
                    .emit = Emit::ptx,
                    .include_dirs = {folder_ / "include"},
                    .options = {std::string(option_)},
                    .strict = true};
    if (!kernel_.empty()) request.kernels.emplace_back(kernel_);
    return request;
  }

 private:
  struct Part {
    size_t form = 0;
    std::string_view layout;
  };
  struct Text {
    explicit Text(const std::vector<Forms>& its_forms) : forms(&its_forms), parts(its_forms.size()) {}

    std::string print() const {
      std::string text;
      for (size_t i = 0; i < parts.size(); ++i) text += concat(parts[i].layout, (*forms)[i][parts[i].form], "\n");
      return text;
    }

    const std::vector<Forms>* forms;
    std::vector<Part> parts;
  };

  std::string_view choose(const Forms& forms) { return forms[random_() % forms.size()]; }

  std::mt19937 random_;
  ScratchFolder folder_;
  std::array<Text, 3> texts_{Text(kLibraryForms), Text(kHeaderForms), Text(kSourceForms)};
  std::string_view option_ = kOptionForms[0];
  std::string_view file_ = "a/k.cu";
  std::string_view kernel_;
};

struct EditResult {
  std::string code{};
  std::string log{};
  CacheKey key = CacheKey::none;
};

EditResult result_of(const Compiler& compiler, const Request& request) {
  try {
    const Image image = compiler.compile(request);
    return {image.code(), image.log(), image.report().cache_key};
  } catch (const CompileError& error) {
    return {.log = error.log()};
  }
}

// WHITTLE_TEST_SEEDS=300 makes a long run of it.
TEST(Cache, AfterRandomEditsEveryResultEqualsThatOfNoCache) {
  constexpr unsigned kEdits = 30;
  const unsigned seeds = parse_number<unsigned>(environment("WHITTLE_TEST_SEEDS")).value_or(kIsSanitized ? 2 : 6);
  std::map<CacheKey, unsigned> counts;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    EditedProject project(seed);
    const ScratchFolder cache;
    const Compiler lasting = private_compiler();
    for (unsigned step = 0; step < kEdits; ++step, project.edit()) {
      Request request = project.save();
      SCOPED_TRACE(concat("seed ", seed, ", edit ", step, ", ", request.options[0], "\n", read_file(request.file)));
      const EditResult cached =
          result_of(seed % 2 == 0 ? lasting : Compiler({.cache = {.folder = cache.path()}}), request);
      const EditResult fresh = result_of(private_compiler(), request);
      ++counts[cached.key];
      ASSERT_EQ(cached.log, fresh.log);
      ASSERT_EQ(cached.code, fresh.code);
      if (!request.kernels.empty()) continue;
      request.header_mode = HeaderMode::stock;
      const EditResult stock = result_of(private_compiler(), request);
      ASSERT_EQ(cached.log, stock.log);
      const auto is_constant = [](const image::PtxDefinition& absent) {
        return absent.kind == image::PtxDefinition::Kind::variable && contains(absent.symbol, "Traits");
      };
      ASSERT_EQ(join(image::compare_ptx(stock.code, cached.code, is_constant).differences, "\n"), "");
    }
  }
  for (const CacheKey key : {CacheKey::none, CacheKey::source, CacheKey::slice}) {
    EXPECT_GT(counts[key], seeds * kEdits / 20) << to_string(key);
    std::cout << counts[key] << " results had the key '" << to_string(key) << "'\n";
  }
}

}  // namespace
}  // namespace whittle::testing
