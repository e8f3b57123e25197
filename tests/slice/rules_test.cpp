#include "helpers.hpp"

// Each rule of the slicer, held against stock NVRTC. Wherever C++ allows it, a wrong slice would still compile.
// Whatever holds the word `gone` must be missing from the slice.

namespace whittle::testing {
namespace {

struct RuleCase {
  const char* name;
  const char* header;
  const char* statements;
  const char* option = "-std=c++17";
};

// clang-format off
const std::vector<RuleCase> kRuleCases = {
  {"OverloadSetsStayWhole", "D int f(double) { return 1; } D int f(int) { return 2; } D int gone() { return 3; }", "*out = f(1);"},
  {"AQualifiedNameIsSoughtInItsNamespaceAlone", "namespace a { inline namespace v { D int f() { return 1; } } } namespace b { inline namespace v { D int f(int gone = 0) { return 2; } } }", "*out = a::f() + a::v::f();"},
  {"AMemberAccessIsNoLookup", "struct S { int size = 3; }; D int size(int gone) { return gone; }", "*out = S().size;"},
  {"ParametersAndLocalsHide", "D int arg(int gone) { return 0; } D int local(int gone) { return 0; } D int f(int arg) { int local = arg; return local; }", "*out = f(2);"},
  {"ALocalHidesOnlyInItsBlock", "enum { x = 5 }; D int f() { { int x = 1; (void)x; } for (int x = 0; x < 1; ++x) {} return x; }", "*out = f();"},
  {"AMemberHidesButAUsingDeclarationUnhides", "namespace n { struct T {}; D int g(T) { return 1; } } namespace m { template <class A> D int g(A) { return 2; } } struct S { D int g() { using m::g; return g(n::T()); } };", "*out = S().g();"},
  {"ArgumentLookupNeedsATypeOfTheNamespace", "namespace n { struct T {}; D int f(T) { return 1; } } namespace o { D int f(int gone) { return 3; } } template <class A> D int f(A) { return 2; }", "*out = f(n::T());"},
  {"ArgumentLookupFollowsLambdasAndUsingDeclarations", "namespace i { template <class A> D int f(A, int) { return 1; } } namespace n { using i::f; D auto make() { return [] {}; } } template <class A> D int f(A, long) { return 2; }", "*out = f(n::make(), 0);"},
  {"UsingDirectivesAreTransitive", "namespace a { D int f(int) { return 1; } } namespace b { using namespace a; } namespace c = b; D int f(double) { return 2; }", "using namespace c; *out = f(1);"},
  {"ABlockDirectiveBringsOperators", "struct S { D operator int() const { return 1; } }; namespace n { D int operator+(S, S) { return 9; } }", "using namespace n; *out = S() + S();"},
  {"ABlockAliasNamesANamespace", "namespace n { D int f(int) { return 1; } D int f(double) { return 2; } }", "namespace m = n; *out = m::f(1);"},
  {"ADefinitionOutsideLooksInItsNamespace", "namespace n { D int h(int) { return 1; } struct S { D int f(); D int gone(); }; } D int h(double) { return 2; } D int n::S::f() { return h(1); } D int n::S::gone() { return 0; }", "*out = n::S().f();"},
  {"ConstructorsAndOperatorsDefinedOutside", "template <class T> struct S { int v; D S(); D ~S(); D operator int(); }; template <class T> D S<T>::S() : v{1} {} template <> D S<int>::S() : v(2) {} template <class T> D S<T>::~S() {} template <class T> D S<T>::operator int() { return v; }", "*out = S<int>();"},
  {"UnnamedMembersGo", "struct S { using gone_type = int; struct gone_class {}; D int gone() { return 1; } D int f() { return g(); } D int g() { return 2; } };", "*out = S().f();"},
  {"ABareNameInAFreeFunctionIsNoMember", "struct S { D int f() { return 1; } D int g(int gone) { return 2; } D int h(int gone) { return 3; } }; D int g(int v) { return v; }", "using h = S; *out = g(h().f());"},
  {"NorIsOneInAClassWithoutBases", "struct S { D int f() { return 1; } D int g(int gone) { return 2; } }; D int g(int v) { return v; } struct T { struct In { D static int v() { return w(); } }; D static int w() { return g(3); } };", "*out = S().f() + T::In::v();"},
  {"NorIsANameInAGlobalNamespace", "namespace a { namespace b { D int g(int v) { return v; } } } struct S { D int f() { return 1; } D int g(int gone) { return 2; } };", "*out = S().f() + ::a::b::g(1);"},
  {"ButClassesMayHaveNamespacesNames", "namespace a { namespace b { D int g(int) { return 1; } } } template <class> struct S { struct a { struct b { D static int g(int) { return 2; } }; }; }; template <class T> D auto has(T, int) -> decltype(S<T>::a::b::g(0)) { return 3; } template <class T> D int has(T, long) { return 4; }", "*out = has(0, 0);"},
  {"ABareNameFindsAMemberOfABase", "struct B { D int g(int) { return 1; } }; D int g(long) { return 2; } struct C : B { struct In { D int f(C c) { return c.h(); } }; D int h() { return g(0); } };", "*out = C::In().f(C());"},
  {"AConversionsTypeIsSoughtInTheClass", "using type = float; struct S { using type = int; D operator int() const { return 1; } D operator float() const { return 2; } };", "*out = S().operator type();"},
  {"AnAnonymousUnionDeclaresAroundIt", "using T = int; struct S { union { typedef char T; char c; }; T x; };", "*out = sizeof(S);"},
  {"AClassMayBeNamedLikeAnyNamespace", "namespace o { namespace detail {} } namespace lib { struct detail { using me = detail; D static int f() { return 2; } }; }", "lib::detail d; d.compl me(); *out = ::lib::detail::f();"},
  {"AnAtomicMakesAVector", "template <class T> struct W { enum { v = 1 }; }; template <> struct W<float4> { enum { v = 2 }; }; template <class T> D int of(T) { return W<T>::v; }", "*out = of(atomicAdd(nullptr, {1.f, 2.f, 3.f, 4.f}));"},
  {"ALocalClassSeesTheMembersOfItsBase", "struct B { D int g(int) { return 1; } }; D int g(long) { return 2; } D int f() { struct L : B { D int h() { return g(0); } }; return L().h(); }", "*out = f();"},
  {"AnArrowAfterACallNamesAMember", "struct S { D int g() { return 1; } }; D S* s() { return nullptr; } template <class T> D auto has(T* p, int) -> decltype((p)->g()) { return (p)->g(); } template <class T> D int has(T*, long) { return 2; }", "*out = has(s(), 0);"},
  {"AVectorTypeGuardsItsSpecialization", "template <class T> struct W { enum { v = 1 }; }; template <> struct W<char3> { enum { gone = 2 }; }; template <> struct W<short2> { enum { v = 3 }; }; template <> struct W<uint3> { enum { v = 5 }; }; template <class T> D int of(T) { return W<T>::v; }", "*out = W<decltype(make_short2(1, 2))>::v + of(threadIdx);"},
  {"AMemberThatIsOnlyDetectedStays", "struct S { D void probe_me() {} }; template <class T> D auto has(T t, int) -> decltype(t.probe_me(), 0) { return 1; } template <class T> D int has(T, long) { return 2; }", "*out = has(S(), 0);"},
  {"AnOverriderWithoutVirtualStays", "struct B { __device__ virtual int f() { return 1; } }; struct C : B { D int f() { return 2; } };", "C c; B* volatile b = &c; *out = (b->*&B::f)();"},
  {"ASpecializationNeedsItsTypes", "template <class T> struct P {}; struct gone {}; using gone2 = gone; template <class T> struct W { enum { v = 1 }; }; template <class T> struct W<P<T>> { enum { v = 2 }; }; template <> struct W<gone> { enum { v = 3 }; }; template <> struct W<gone2*> { enum { v = 4 }; };", "*out = W<P<int>>::v;"},
  {"ASpecializationMatchesThroughAnAlias", "struct P {}; using Q = P; typedef int I; template <class T> struct W { enum { v = 1 }; }; template <> struct W<Q> { enum { v = 2 }; }; template <> struct W<I> { enum { v = 4 }; };", "*out = W<P>::v + W<int>::v;"},
  {"AnOverloadNeedsTheClassThatItDeducesFrom", "template <class T> struct gone {}; template <class T> D int f(gone<T>) { return 1; } template <class T> D int operator+(gone<T>, int) { return 1; } D int f(int) { return 2; }", "*out = f(1) + 1;"},
  {"ADroppedOverloadStillHides", "D int f(int) { return 1; } namespace n { template <class T> struct gone {}; template <class T> D int f(gone<T>) { return 2; } template <class T> D auto g(T t, int) -> decltype(f(t)) { return 3; } template <class T> D int g(T, long) { return 4; } }", "*out = n::g(1, 0);"},
  {"ExplicitArgumentsNeedNoDeduction", "template <class T> struct X { D X(int) {} }; namespace n { template <class T> D int f(X<T>) { return 1; } } using n::f; template <class T> D int f(...) { return 2; }", "*out = f<int>(1);"},
  {"BracesDeduceAnEmptyPack", "template <class... T> struct X {}; template <class... T> D int f(X<T...>, int) { return 1; } D int f(X<int>, long) { return 2; }", "*out = f({}, 0);"},
  {"AnOperatorNeedsAWayToItsClass", "struct gone { D gone(float) {} }; D int operator+(const gone&, const gone&) { return 1; } struct A {}; struct B { D B(A) {} }; D int operator+(B, B) { return 2; }", "*out = A() + A();"},
  {"AConversionTemplateReachesAnyOperator", "struct B {}; D int operator-(B) { return 2; } struct A { template <class T> D operator T() { return T(); } };", "*out = -A();"},
  {"AnOperatorCalledByNameTakesAnything", "struct B { D B(int) {} }; D int operator*(B, B) { return 2; }", "*out = operator*(1, 2);"},
  {"AFriendDefinedInAnotherClass", "D int f(int); struct S { friend D int f(int x) { return x + 1; } };", "*out = f(1);"},
  {"CFunctionsAreOneInAllNamespaces", "namespace a { extern \"C\" D int f(); } namespace b { extern \"C\" D int f() { return 3; } }", "*out = a::f();"},
  {"RangeForFindsMembers", "struct R { int v[2]; D int* begin() { return v; } D int* end() { return v + 1; } }; D int* begin(R& r) { return r.v; } D int* end(R& r) { return r.v + 2; }", "R r{{1, 2}}; for (int v : r) *out += v;"},
  {"BindingsFindTheTupleProtocol", "struct P { int a, b; template <int I> D int get() { return 7 + I; } }; namespace std { template <class> struct tuple_size; template <size_t, class> struct tuple_element { using type = int; }; template <> struct tuple_size<P> { enum { value = 2 }; }; }", "auto [a, b] = P{1, 2}; *out = a * b;"},
  {"NewFindsItsOperators", "struct A {}; D void* operator new(size_t, A) { return (void*)64; } struct alignas(64) W { int v; };", "*out = (long)new (A{}) int + (long)new W;"},
  {"TheCompilersOwnDeclarationsNameTypes", "", "*out = fma(double(*out), 2.0, 1.0);"},
  {"TheCompilerCopiesAndConstructsByItself", "struct Big { int v[64]; }; struct C { int v; D C() : v(1) {} D ~C() {} }; struct A { __device__ virtual int f() = 0; }; struct B : A { D int f() { return 1; } };", "Big zero = {}, *p = (Big*)out; p[0] = p[1]; p[2] = zero; C* many = new C[*out]; delete[] many; B b; A* volatile a = &b; *out = a->f();"},
  {"InitializerListsNeedNoName", "", "for (int v : {1, 2, 3}) *out += v;"},
  {"AClassFirstNamedInATypedef", "typedef struct Opaque* Handle;", "Opaque* p = nullptr; *out = p == nullptr;"},
  {"UnusualDeclarators", "struct S { int m; }; typedef int (*Fn)(int), (S::*Member), Row[3]; D int (twice)(int x) { return 2 * x; } D auto pick() -> int (*)(int) { return twice; } D int (*again())(int) { return twice; } template <bool B = (1 > 2), int N = 1 < 2> struct U { enum { v = N }; }; typedef int (*gone)(int);", "Fn f = pick(); Member m = &S::m; *out = f(sizeof(Row)) + S{1}.*m + again()(U<>::v);"},
  {"Digraphs", "struct S <% int v<:2:>; %>; D bool operator not_eq(S, S) <% return true; %> D int gone() <% return 1; %>", "*out = S() != S();"},
  {"APragmaOutlivesADroppedClass", "struct gone {\n#pragma pack(1)\n};\nstruct S { char c; int i; };", "*out = sizeof(S);"},
  {"APragmaNamesAConstant", "enum { kTurns = 2 }; D void f(int* p) { _Pragma(\"unroll kTurns\") for (int i = 0; i < *p; ++i) p[i + 1] = i; }", "f(out);"},
  {"AnUndefinedPredefinedMacroStaysUndefined", "#undef NULL\nenum { NULL = 4 };", "*out = NULL;"},
  {"EveryVariableOfTheUsersStays", "constexpr int a = 1; __constant__ int b(2); struct S { static constexpr int c = 3; }; template <int N> struct C { static constexpr int v = N; }; D int unused() { return C<4>::v; } template <class T> struct B : C<5> {}; template <class T> D int gone() { return C<6>::v; }", "*out = 0;"},
  {"UnusedCodeInstantiatesAKernel", "template <class T> __global__ void k(T*) {} template <class T> D void* address() { return (void*)k<T>; } D void* unused() { return address<int>(); } template __global__ void k(char*);", "*out = 0;"},
  {"RelocatableCodeHoldsUnusedFunctions", "__device__ int a() { return 1; } __device__ int b() { return 2; } D int c() { static int n; return ++n; } template <class T> struct S { __device__ __noinline__ int f() { return 1; } }; template struct S<int>; D int gone() { return 0; }", "*out = 0;", "-rdc=true"},
  {"UnnamedTypesKeepTheirNumbers", "enum { first }; typedef struct { int v; } Named; struct { int v; } typedef *Pointer; enum { N = 4 }; template <class T> __device__ __noinline__ int f(T n, int* p) { return p[n]; }", "*out = f(N, out);"},
  {"AParameterInstantiates", "template <int N> struct C { static constexpr int v = N; }; D int unused(C<1>) { return 0; }", "*out = 0;"},
  {"AMemberInstantiatesAKernel", "template <class T> __global__ void k(T*) {} template <class T> struct S { D void* f() { return (void*)k<T>; } }; D void* unused(S<int>& s) { return s.f(); } template <int N> __device__ int v = N; struct U { template <int N> D int g() { return v<N>; } D int h() { return g<1>(); } };", "*out = 0;"},
  {"AnOperatorInstantiatesAKernel", "template <class T> __global__ void k(T*) {} struct A {}; template <class T> D void* operator+(A, T) { return (void*)k<T>; } D void* unused() { return A() + 1; }", "*out = 0;"},
  {"ABlocksUsingDeclarationTakesExplicitArguments", "namespace n { template <class T> struct X { D X(int) {} }; template <class T> D int f(X<T>) { return 1; } } namespace m { template <class T> D int f(...) { return 2; } }", "using n::f; using m::f; *out = f<int>(1);"},
  {"AFriendsParameterIsNoMember", "__device__ int f(int); struct S { int v; friend __device__ int f(int v) { return v + 1; } };", "*out = f(1);", "-rdc=true"},
  {"UsedCountsInClassesAndBodies", "struct S { __attribute__((used)) static __device__ int f() { return 1; } }; D int g() { static __device__ __attribute__((used)) int v = 3; return v; }", "*out = 0;"},
  {"AnArraysBoundIsReadBeforeItsName", "enum { v = 5 }; namespace n { enum { v = 2 }; D int f() { int v[v]; return sizeof v; } }", "*out = n::f() + v;"},
  {"AMemberSpecializedThroughAnAlias", "template <class T> struct S { D int f() { return 1; } }; namespace o { struct Q {}; } struct T { typedef S<int> Q; }; template <> D int T::Q::f() { return 2; }", "*out = S<int>().f();"},
  {"APackOfReferencesMayBeEmpty", "template <class T> struct X {}; template <class T, class... U> D int f(T, X<U>& __restrict__... u) { return 1; } D int f(long) { return 2; }", "*out = f(1);"},
  {"ATagFirstNamedInTemplateArguments", "template <class T> struct W {}; using M = W<struct Tag>; D void f(struct Other const*);", "W<Tag> w; Other* p = nullptr; *out = sizeof w + !p;"},
  {"AnOperatorWithCLinkage", "extern \"C\" { struct gone { int v; }; D int operator+(gone, gone) { return 1; } }", "*out = 1;"},
  {"Concepts", "template <class T> concept Small = sizeof(T) < 4; template <class T> concept gone = true; template <class T> requires Small<T> && requires(T t) { t + 1; } D int f(T) { return 1; } D int f(auto) { return 2; } template <class T> D int g(T) requires (!Small<T>) { return 4; }", "*out = f('a') + g(1);", "-std=c++20"},
  {"RewrittenComparisons", "struct S { D operator int() const { return 1; } }; D bool operator==(S, long) { return false; }", "*out = 1L != S();", "-std=c++20"},
  {"UsingEnum", "enum class E { a = 3 }; namespace n { using enum E; }", "*out = int(n::a);", "-std=c++20"},
};
// clang-format on

class Rules : public ::testing::TestWithParam<RuleCase> {};

TEST_P(Rules, GiveStockCodeAndDropWhatIsUnreachable) {
  Request request = ptx_request(
      concat("#include \"rule.h\"\nextern \"C\" __global__ void probe(int* out) { ", GetParam().statements, " }\n"));
  request.headers["rule.h"] = concat("#define D __device__ inline\n", GetParam().header, "\n");
  request.options = {GetParam().option};
  EXPECT_TRUE(slices_like_stock(request));
  EXPECT_FALSE(has_text(private_compiler().trim(request), "gone"));
}

INSTANTIATE_TEST_SUITE_P(Slicer, Rules, ::testing::ValuesIn(kRuleCases),
                         [](const auto& test) { return test.param.name; });

TEST(Slicer, AStaticAssertInAUsersHeaderStillFails) {
  Request request = ptx_request(storing("0", "#include \"h.h\""));
  request.headers["h.h"] = "static_assert(sizeof(int) == 3, \"odd size\");";
  EXPECT_TRUE(fails_with(ErrorKind::compile, "odd size", [&] { private_compiler().compile(request); }));
}

TEST(Slicer, InternalNamesFollowTheFirstExternalDefinition) {
  Request request = ptx_request(storing("counter", "#include \"h.h\""));
  request.headers["h.h"] =
      "inline __device__ int a(); __device__ int a() { return 1; } __device__ int b() { return 2; } namespace { "
      "__device__ int counter; }";
  const std::string sliced = private_compiler().compile(request).code();
  request.header_mode = HeaderMode::stock;
  EXPECT_EQ(sliced, private_compiler().compile(request).code());
}

TEST(Slicer, ACopyOfCcclCountsAsTheToolkitsButNotWhatLiesBesideIt) {
  const ScratchFolder folder;
  write_file(folder / "cub/version.cuh", "namespace cub { __device__ const int theirs = 1; }\n");
  write_file(folder / "cube.h", "namespace cube { __device__ const int mine = 1; }\n");
  Request request = ptx_request(storing("0", "#include <cub/version.cuh>\n#include <cube.h>"));
  request.include_dirs = {folder.path()};
  const std::string code = private_compiler().compile(request).code();
  EXPECT_TRUE(contains(code, "mine") && !contains(code, "theirs"));
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(Slicer, WhyGivesTheChainBackToARoot) {
  Request request = ptx_request(storing("outer()", "#include \"h.h\""));
  request.headers["h.h"] =
      "namespace n { __device__ inline int inner() { return 1; } }\n__device__ inline int outer() { return n::inner(); "
      "}";
  const auto chains = private_compiler().why(request, "n::inner");
  ASSERT_EQ(chains.size(), 1);
  std::string steps;
  for (const Cause& cause : chains[0]) steps += concat(cause.name, "@", cause.file, ":", cause.line, " ");
  EXPECT_EQ(steps, "n::inner@h.h:1 outer@h.h:2 probe@source.cu:2 ");
  EXPECT_TRUE(private_compiler().why(request, "tex2D").empty());
}

}  // namespace
}  // namespace whittle::testing
