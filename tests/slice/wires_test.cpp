#include "slice/emit/listing.hpp"
#include "slice/rule_case.hpp"
#include "slice/symbols/splitter.hpp"

// Wires stand in for bodies, trip when they are used, and are placed by what earlier compiles have shown.

namespace whittle::testing {
namespace {

// clang-format off
const std::vector<RuleCase> kWireCases = {
  {"AFunctionTemplate", "template <class T> D int f(T) { return 1; } template <class T> D int f(T*) { return T::gone; } template <int N> D int f(char (&)[N]) { return gone(N); } template <int... N> D int f() { return gone(N...); }", "*out = f(1);"},
  {"AClassTemplateAndItsSpecializations", "template <class T> struct W { int gone; }; template <class T> struct W<T*> { enum { v = 2 }; }; template <class T> struct W<T&> : T::gone {};", "*out = W<int*>::v;"},
  {"MembersOfAClassTemplate", "template <class T> struct S { int& r; D S(int& i) : r(i) {} D S(T* p) : r(p->gone) {} D int f(int) { return 1; } D int f(T*) { return T::gone; } friend D int g(S) { return 2; } friend D int g(S, int) { return T::gone; } struct In { typename T::gone v; }; };", "S<char> s(*out); S<char>::In* p = nullptr; *out = s.f(1) + g(s) + !p;"},
  {"AMemberThatIsDefinedOutside", "template <class T> struct S { D int f(int); D int f(T*); }; template <class T> D int S<T>::f(int) { return 1; } template <class T> D int S<T>::f(T*) { return T::gone; }", "*out = S<char>().f(1);"},
  {"AVariableTemplate", "template <class T> constexpr int v = T::gone; template <class T> constexpr int v<T*> = sizeof(T);", "*out = v<int*>;"},
  {"APlainFunction", "D int gone() { return 3; } D int f(int) { return 1; } D int f(char*) { return gone(); } static __device__ int f(long*) { return gone(); } struct S { int v; D S() : v(1) {} D S(char*) : v(gone()) {} friend D int f(S*) { return gone(); } };", "*out = f(S().v);"},
  {"WhatOnlyAnUnusedFunctionUses", "template <class T> D int g(T) { T gone = 1; return gone; } D int g(char*) { return 2; } D int f(long*) { return g(1); } D int f(int) { return g((char*)nullptr); }", "*out = f(1);"},
  {"OperatorsThatNoClassMeets", "struct gone { D gone(int) {} }; D int operator+(gone, gone) { return 1; } D int operator++(gone, int) { return 1; } enum E { e = 3 }; D int operator+(E, int) { return 7; } struct A {}; D int operator-(A) { return 2; }", "*out = (e + 1) + out[1]++ + -A();"},
  {"AnOperatorThatIsCalledByNameHasNone", "struct B { D B(int) {} }; D int operator+(B, B) { return 2; } D int operator*(B gone, B); template <class T> D auto f(T t, int) -> decltype(operator+(t, t)) { return 1; } template <class T> D int f(T, long) { return 2; }", "*out = f(1, 0);"},
  {"NorHasOneThatAFriendOrASpecializationNames", "template <class T> struct S; template <class T> D int operator+(S<T>, S<T>) { return T::never; } template <class T> D int operator-(S<T>, S<T>) { return T::gone; } template <class T> struct S { friend __device__ int operator+<>(S, S); int a; }; template <> D int operator-(S<int>, S<int>) { return 4; }", "S<int> s{1}; *out = s.a + *out - out[1];"},
  {"AConstexprFunctionHasNone", "D constexpr int f(int) { return 1; } D auto g(int) { return 2; } template <class T> D int g(T*) { return T::gone; } template <class T, int = f(T()), class = decltype(g(T()))> D int h(T, int) { return 1; } template <class T> D int h(T, long) { return 2; }", "*out = h(1, 1);"},
  {"AClassThatIsDeducedHasNone", "template <class T> struct X { D X(T t) { t.gone(); } }; template <class T> D auto h(T t, int) -> decltype(X(t), 1) { return 1; } template <class T> D int h(T, long) { return 2; }", "*out = h(1, 1);"},
  {"NorHasOneThatIsDeducedThroughAnAlias", "template <class T> struct X { D X(T t) { t.gone(); } }; template <class T> using A = X<T>; template <class T> D auto h(T t, int) -> decltype(A(t), 1) { return 1; } template <class T> D int h(T, long) { return 2; }", "*out = h(1, 1);", "-std=c++20"},
  {"NorHasOneThatIsATemplateArgument", "template <class T> struct X { D X(T t) { t.gone(); } }; template <template <class> class C, class T> D auto h(T t, int) -> decltype(C(t), 1) { return 1; } template <template <class> class C, class T> D int h(T, long) { return 2; }", "*out = h<X>(1, 1);"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Wires, Rules, ::testing::ValuesIn(kWireCases), kByRuleName);

size_t kept_tokens(const Image& image) {
  size_t tokens = 0;
  for (const FileTokens& file : image.report().tokens) tokens += file.after;
  return tokens;
}

size_t count_retries(const CapturedLog& log) {
  return static_cast<size_t>(
      std::ranges::count_if(split(log.text(), '\n'), [](auto line) { return contains(line, "needs the body of"); }));
}

/// The header is compiled for an int, and then for a pointer. Both sources have the same names, so nothing warns the
/// slicer that the second needs another body.
struct TripCase {
  const char* name;
  const char* header;
  const char* option = "-std=c++17";
};

// clang-format off
const std::vector<TripCase> kTripCases = {
  {"AFunctionTemplate", "template <class T> D int f(T) { return 1; } template <class T> D int f(T*) { return sizeof(T); }"},
  {"APlainFunction", "D int f(int) { return 1; } D int f(int*) { return 2; }"},
  {"APlainFunctionInDeadCode", "D int g(int) { return 1; } D int g(int* p) { return *p; } template <class T> D int f(T t) { return sizeof(T) == 1 ? g(t) : 0; }"},
  {"APlainFunctionWhoseErrorAPragmaSuppresses", "\n#pragma nv_diag_suppress 114\nstruct S {\n#pragma nv_diag_suppress 114\nD S(int) {} D S(int*) {} }; template <class T> D int f(T t) { if (sizeof(T) == 1) S s(t); return 1; }"},
  {"APlainFunctionWhoseErrorAnOptionSuppresses", "static D int f(int) { return 1; } static D int f(int*) { return 2; }", "--diag-suppress=114"},
  {"AClassInASfinaeTest", "template <class T> struct W { using no = T; }; template <class T> struct W<T*> { using yes = T; }; template <class T, class = typename W<T>::yes> D int g(T, int) { return 1; } template <class T> D int g(T, long) { return 2; } template <class T> D int f(T t) { return g(t, 0); }"},
  {"AConstexprFunctionInASfinaeTest", "template <class T> D constexpr int n(T) { return sizeof(T); } template <class T> D constexpr int n(T*) { return sizeof(T); } template <class T, int = n(T())> D int g(T, int) { return 1; } template <class T> D int g(T, long) { return 2; } template <class T> D int f(T t) { return g(t, 0); }"},
  {"ADeducedTypeInASfinaeTest", "template <class T> D auto n(T t) { return t; } template <class T> D auto n(T* t) { return t; } template <class T, class = decltype(*n(T()))> D int g(T, int) { return 1; } template <class T> D int g(T, long) { return 2; } template <class T> D int f(T t) { return g(t, 0); }"},
  {"AVariableInASfinaeTest", "template <class T> constexpr int n = sizeof(T); template <class T> constexpr int n<T*> = sizeof(T); template <class T, int = n<T>> D int g(T, int) { return 1; } template <class T> D int g(T, long) { return 2; } template <class T> D int f(T t) { return g(t, 0); }"},
  {"AFriendThatOnlyArgumentLookupFinds", "template <class T> struct W { T t; }; template <class T> struct W<T*> { friend D int h(W*) { return sizeof(T); } }; D int h(void*) { return 1; } template <class T> D int f(T) { return h((W<T>*)nullptr); }"},
  {"AnOperatorInASfinaeTest", "struct B { template <class T> D B(T) {} }; D int operator-(B) { return 2; } union U {}; template <class T, class = decltype(-T())> D int g(T, int) { return 1; } template <class T> D int g(T, long) { return 2; } D int f(int) { return g(1, 0); } template <class T> D int f(T*) { return g(U(), 0); }"},
  {"WithLineInformation", "template <class T> D int f(T) { return 1; }\ntemplate <class T> D int f(T*) { return sizeof(T); }", "-lineinfo"},
};
// clang-format on

class Trips : public ::testing::TestWithParam<TripCase> {};

TEST_P(Trips, CostOneMoreCompileAndAreLearned) {
  const Compiler compiler({.cache = {.use_disk = false, .reuse_images = false}});
  const auto verifies = [&compiler](const char* statement) {
    Request request = request_over(as_library(GetParam().header), statement);
    request.options = {GetParam().option};
    const Verification verification = compiler.verify(request);
    return verification.header_mode == HeaderMode::sliced && verification.differences.empty();
  };
  const CapturedLog log(LogLevel::info);
  EXPECT_TRUE(verifies("*out = f(*out);"));
  EXPECT_EQ(count_retries(log), 0) << log.text();
  EXPECT_TRUE(verifies("*out = f(out);"));
  EXPECT_EQ(count_retries(log), 1) << log.text();
  EXPECT_TRUE(verifies("*out = f(out) + f(*out);"));
  EXPECT_EQ(count_retries(log), 1) << log.text();
}

INSTANTIATE_TEST_SUITE_P(Wires, Trips, ::testing::ValuesIn(kTripCases), kByRuleName);

TEST(Wires, AnOperandOfAClassTripsTheWireOfItsOperator) {
  constexpr std::string_view kLibrary =
      "struct B { template <class T> D B(T) {} D B(int (*)(int)) {} }; struct A { D operator int() const { return 1; } "
      "};"
      "D int n(int) { return 0; } D int n(long) { return 0; } D int operator<<(A, B) { return 5; } D int operator++(A, "
      "int) { return 6; }"
      "template <class T> D auto f(T t, int) -> decltype(t << n) { return 1; } template <class T> D int f(T, long) { "
      "return 2; }"
      "template <class T> D auto g(T t, int) -> decltype(t++) { return 1; } template <class T> D int g(T, long) { "
      "return 2; }";
  for (const char* statement : {"A a; *out = f(a, 0) + g(a * 1, 0);", "A a; *out = f(a * 1, 0) + g(a, 0);"}) {
    const Compiler compiler = private_compiler();
    compiler.compile(request_over(as_library(kLibrary), "A a; *out = f(a * 1, 0) + g(a * 1, 0);"));
    const CapturedLog log(LogLevel::info);
    EXPECT_EQ(join(compiler.verify(request_over(as_library(kLibrary), statement)).differences, "\n"), "");
    EXPECT_TRUE(has_text(log.text(), "needs the body of operator"));
  }
}

TEST(LearnedBodies, ADeepChainOfNewCallsCostsOneMoreCompileAtMost) {
  std::string header = "template <class T> D int f0(T t) { return *t; }\n";
  for (int i = 1; i <= 40; ++i)
    header += concat("template <class T> D int f", i, "(T t) { return f", i - 1, "(t); }\n");
  header = as_library(header + "D int f(int) { return 1; } D int f(int* p) { return f40(p); }");
  const Compiler compiler = private_compiler();
  compiler.compile(request_over(header, "*out = f(*out);"));
  const CapturedLog log(LogLevel::info);
  compiler.compile(request_over(header, "*out = f(out);"));
  EXPECT_EQ(count_retries(log), 1);
}

TEST(LearnedBodies, ANewNameInTheSourceSparesTheCompileThatWouldTrip) {
  constexpr std::string_view kLibrary = "D int f() { return 1; } D int g() { return 2; }";
  const Compiler compiler = private_compiler();
  compiler.compile(request_over(kLibrary, "*out = f();"));
  const CapturedLog log(LogLevel::info);
  EXPECT_TRUE(has_constant(compiler.compile(request_over(kLibrary, "*out = g();")), 2));
  EXPECT_EQ(count_retries(log), 0);
}

TEST(LearnedBodies, AWrongGuessCostsOneMoreCompile) {
  const CapturedLog log(LogLevel::info);
  EXPECT_TRUE(slices_like_stock(request_over(
      "template <class T> struct X { D X(int) {} }; template <class T> D int f(X<T>) { return sizeof(T); }",
      "*out = f<int>(1);")));
  EXPECT_EQ(count_retries(log), 1);
}

TEST(LearnedBodies, AnErrorInTheSourceIsNotRetried) {
  constexpr std::string_view kLibrary = "D int f(int) { return 1; } D int f(int*) { return 2; }";
  const Compiler compiler = private_compiler();
  compiler.compile(request_over(kLibrary, "*out = f(1);"));
  const CapturedLog log(LogLevel::info);
  EXPECT_TRUE(fails_with(ErrorKind::compile, "\"typo\" is undefined",
                         [&] { compiler.compile(request_over(kLibrary, "*out = f(1) + typo;")); }));
  EXPECT_EQ(count_retries(log), 0);
}

TEST(LearnedBodies, AListingOfAnotherFormTeachesNothing) {
  slice::Unit unit;
  slice::add_pieces(unit, "#line 1 \"h\"\ninline int f() { return 1; }\nint x = f();",
                    [](const std::string& /*file*/, uint32_t /*line*/) { return slice::Origin::user; });
  const auto used_by = [&](std::string_view listing) {
    return slice::find_used_bodies(unit, slice::reach(unit, {}), listing, true);
  };
  EXPECT_EQ(used_by("0x1\tf\tD\th\t1\t12\n0x1\tf\tR\th\t2\t9\n"), std::vector<slice::PieceId>{0});
  EXPECT_EQ(used_by("0x1\tf\tD\th\t1\t12\n"), std::vector<slice::PieceId>{});
  for (const char* listing : {"", "f is defined in h\n", "0x1\tf\tD\telsewhere\t1\t12\n"})
    EXPECT_EQ(used_by(listing), std::nullopt) << listing;
}

/// The budgets are a quarter above what CUDA 13.0's headers need. Each compiler stands for a process of its own.
TEST(LearnedBodies, KeepTheLibrariesWithinTheirTokenBudgets) {
  struct Budget {
    const char* file;
    size_t cold;
    size_t learned;
  };
  for (const Budget& budget : {Budget{"cub_block_sum.cu", 98'000, 13'500}, Budget{"groups_transpose.cu", 9'000, 4'300},
                               Budget{"atomic_histogram.cu", 45'000, 10'800}}) {
    const ScratchFolder folder;
    const auto compile = [&] {
      return Compiler({.cache = {.folder = folder.path(), .reuse_images = false}})
          .compile({.file = source_path(concat("tests/kernels/speed/", budget.file)), .arch = "sm_90"});
    };
    const CapturedLog log(LogLevel::info);
    EXPECT_LT(kept_tokens(compile()), budget.cold) << budget.file;
    EXPECT_LT(kept_tokens(compile()), budget.learned) << budget.file;
    EXPECT_EQ(count_retries(log), 0) << log.text();
  }
}

}  // namespace
}  // namespace whittle::testing
