#include "slice/rule_case.hpp"

// Each rule of lookup is held against stock NVRTC.

namespace whittle::testing {

TEST_P(Rules, GiveStockCodeAndLeaveOutWhatIsGone) {
  ASSERT_TRUE(has_text(GetParam().header, "gone"));
  Request request = request_over(GetParam().header, GetParam().statements);
  for (const std::string_view option : split(GetParam().options, ' ')) request.options.emplace_back(option);
  EXPECT_TRUE(slices_like_stock(request));
  request.headers["rule.h"] = as_library(request.headers["rule.h"]);
  EXPECT_TRUE(slices_like_stock(request));
  if (!nvrtc_is_at_least(12, 4)) return;  // Those releases emit more, so a slice must keep more.
  const std::string slice = private_compiler().trim(request);
  EXPECT_FALSE(contains(slice, "gone")) << after(slice, "rule.h");
}

namespace {

// clang-format off
const std::vector<RuleCase> kLookupCases = {
  {"OverloadSetsStayWhole", "D int f(double) { return 1; } D int f(int) { return 2; } D int gone() { return 3; }", "*out = f(1);"},
  {"AQualifiedNameIsSoughtInItsNamespaceAlone", "namespace a { inline namespace v { D int f() { return 1; } } } namespace b { inline namespace v { D int f(int gone = 0) { return 2; } } }", "*out = a::f() + a::v::f();"},
  {"AMemberAccessIsNoLookup", "struct S { int size = 3; }; D int size(int gone) { return gone; }", "*out = S().size;"},
  {"ParametersAndLocalsHide", "D int arg(int gone) { return 0; } D int local(int gone) { return 0; } D int f(int arg) { int local = arg; return local; }", "*out = f(2);"},
  {"ALocalHidesOnlyInItsBlock", "enum { x = 5 }; D int f() { { int x = 1; (void)x; } for (int x = 0; x < 1; ++x) {} return x; } D int own(int gone) { return 0; } D int g() { int own = 1; return own; }", "*out = f(); *out += g();"},
  {"AMemberHidesButAUsingDeclarationUnhides", "namespace n { struct T {}; D int g(T) { return 1; } } namespace m { template <class A> D int g(A) { return 2; } } struct S { D int g() { using m::g; return g(n::T()); } }; namespace o { D int g(int gone); }", "*out = S().g();"},
  {"ArgumentLookupNeedsATypeOfTheNamespace", "namespace n { struct T {}; D int f(T) { return 1; } } namespace o { D int f(int gone) { return 3; } } template <class A> D int f(A) { return 2; }", "*out = f(n::T());"},
  {"ArgumentLookupFollowsLambdasAndUsingDeclarations", "namespace i { template <class A> D int f(A, int) { return 1; } } namespace n { using i::f; D auto make() { return [] {}; } } template <class A> D int f(A, long) { return 2; } namespace o { template <class gone> D int f(gone, int); }", "*out = f(n::make(), 0);"},
  {"UsingDirectivesAreTransitive", "namespace a { D int f(int) { return 1; } } namespace b { using namespace a; } namespace c = b; D int f(double) { return 2; } namespace d { D int f(char gone); }", "using namespace c; *out = f(1);"},
  {"ABlockDirectiveBringsOperators", "struct S { D operator int() const { return 1; } }; namespace n { D int operator+(S, S) { return 9; } } namespace n { D int operator-(S gone, S); }", "using namespace n; *out = S() + S();"},
  {"ABlockAliasNamesANamespace", "namespace n { D int f(int) { return 1; } D int f(double) { return 2; } } namespace o { D int f(char gone); }", "namespace m = n; *out = m::f(1);"},
  {"ADefinitionOutsideLooksInItsNamespace", "namespace n { D int h(int) { return 1; } struct S { D int f(); D int gone(); }; } D int h(double) { return 2; } D int n::S::f() { return h(1); } D int n::S::gone() { return 0; }", "*out = n::S().f();"},
  {"ConstructorsAndOperatorsDefinedOutside", "template <class T> struct S { int v; D S(); D ~S(); D operator int(); }; template <class T> D S<T>::S() : v{1} {} template <> D S<int>::S() : v(2) {} template <class T> D S<T>::~S() {} template <class T> D S<T>::operator int() { return v; } struct gone { D gone(); }; D gone::gone() {}", "*out = S<int>();"},
  {"UnnamedMembersGo", "struct S { using gone_type = int; struct gone_class {}; D int gone() { return 1; } D int f() { return g(); } D int g() { return 2; } };", "*out = S().f();"},
  {"ABareNameInAFreeFunctionIsNoMember", "struct S { D int f() { return 1; } D int g(int gone) { return 2; } D int h(int gone) { return 3; } }; D int g(int v) { return v; }", "using h = S; *out = g(h().f());"},
  {"NorIsOneInAClassWithoutBases", "struct S { D int f() { return 1; } D int g(int gone) { return 2; } }; D int g(int v) { return v; } struct T { struct In { D static int v() { return w(); } }; D static int w() { return g(3); } };", "*out = S().f() + T::In::v();"},
  {"NorIsANameInAGlobalNamespace", "namespace a { namespace b { D int g(int v) { return v; } } } struct S { D int f() { return 1; } D int g(int gone) { return 2; } };", "*out = S().f() + ::a::b::g(1);"},
  {"ButClassesMayHaveNamespacesNames", "namespace a { namespace b { D int g(int) { return 1; } } } template <class> struct S { struct a { struct b { D static int g(int) { return 2; } }; }; }; template <class T> D auto has(T, int) -> decltype(S<T>::a::b::g(0)) { return 3; } template <class T> D int has(T, long) { return 4; } namespace a { namespace b { D int gone(int); } }", "*out = has(0, 0);"},
  {"ABareNameFindsAMemberOfABase", "struct B { D int g(int) { return 1; } }; D int g(long) { return 2; } struct C : B { struct In { D int f(C c) { return c.h(); } }; D int h() { return g(0); } }; struct gone { D int g(int); };", "*out = C::In().f(C());"},
  {"AConversionsTypeIsSoughtInTheClass", "using type = float; struct S { using type = int; D operator int() const { return 1; } D operator float() const { return 2; } }; struct gone { using type = char; };", "*out = S().operator type();"},
  {"AnAnonymousUnionDeclaresAroundIt", "using T = int; struct S { union { typedef char T; char c; }; T x; }; struct gone { union { char c; }; };", "*out = sizeof(S);"},
  {"AClassMayBeNamedLikeAnyNamespace", "namespace o { namespace detail {} } namespace lib { struct detail { using me = detail; D static int f() { return 2; } }; } namespace o { namespace detail { D int gone(); } }", "lib::detail d; d.compl me(); *out = ::lib::detail::f();"},
  {"AnAtomicMakesAVector", "template <class T> struct W { enum { v = 1 }; }; template <> struct W<float4> { enum { v = 2 }; }; template <class T> D int of(T) { return W<T>::v; } struct gone {}; template <> struct W<gone> { enum { v = 3 }; };", "*out = of(atomicAdd(nullptr, {1.f, 2.f, 3.f, 4.f}));"},
  {"ALocalClassSeesTheMembersOfItsBase", "struct B { D int g(int) { return 1; } }; D int g(long) { return 2; } D int f() { struct L : B { D int h() { return g(0); } }; return L().h(); } struct gone { D int g(int); };", "*out = f();"},
  {"AnArrowAfterACallNamesAMember", "struct S { D int g() { return 1; } }; D S* s() { return nullptr; } template <class T> D auto has(T* p, int) -> decltype((p)->g()) { return (p)->g(); } template <class T> D int has(T*, long) { return 2; } struct gone { D int g(); };", "*out = has(s(), 0);"},
  {"AMemberThatIsOnlyDetectedStays", "struct S { D void probe_me() {} }; template <class T> D auto has(T t, int) -> decltype(t.probe_me(), 0) { return 1; } template <class T> D int has(T, long) { return 2; } D void probe_me(int gone);", "*out = has(S(), 0);"},
  {"AnOverriderWithoutVirtualStays", "struct B { __device__ virtual int f() { return 1; } }; struct C : B { D int f() { return 2; } }; struct gone : B { D int f() { return 3; } };", "C c; B* volatile b = &c; *out = (b->*&B::f)();"},
  {"ASpecializationNeedsItsTypes", "template <class T> struct P {}; struct gone {}; using gone2 = gone; template <class T> struct W { enum { v = 1 }; }; template <class T> struct W<P<T>> { enum { v = 2 }; }; template <> struct W<gone> { enum { v = 3 }; }; template <> struct W<gone2*> { enum { v = 4 }; };", "*out = W<P<int>>::v;"},
  {"ASpecializationMatchesThroughAnAlias", "struct P {}; using Q = P; typedef int I; template <class T> struct W { enum { v = 1 }; }; template <> struct W<Q> { enum { v = 2 }; }; template <> struct W<I> { enum { v = 4 }; }; struct R {}; using gone = R; template <> struct W<gone> { enum { v = 8 }; };", "*out = W<P>::v + W<int>::v;"},
  {"ExplicitArgumentsNeedNoDeduction", "template <class T> struct X { D X(int) {} }; namespace n { template <class T> D int f(X<T>) { return 1; } } using n::f; template <class T> D int f(...) { return 2; } namespace n { template <class T> D int f(T*) { return T::gone; } }", "*out = f<int>(1);"},
  {"BracesDeduceAnEmptyPack", "template <class... T> struct X {}; template <class... T> D int f(X<T...>, int) { return 1; } D int f(X<int>, long) { return 2; } template <class T> D int f(T*, int) { return T::gone; }", "*out = f({}, 0);"},
  {"AConversionTemplateReachesAnyOperator", "struct B {}; D int operator-(B) { return 2; } struct A { template <class T> D operator T() { return T(); } }; D int operator!(B gone);", "*out = -A();"},
  {"AnOperatorCalledByNameTakesAnything", "struct B { D B(int) {} }; D int operator*(B, B) { return 2; } D int operator%(B gone, B);", "*out = operator*(1, 2);"},
  {"AFriendDefinedInAnotherClass", "D int f(int); struct S { friend D int f(int x) { return x + 1; } }; struct gone { friend D int f(gone) { return 0; } };", "*out = f(1);"},
  {"CFunctionsAreOneInAllNamespaces", "namespace a { extern \"C\" D int f(); } namespace b { extern \"C\" D int f() { return 3; } } namespace c { D int f(int gone); }", "*out = a::f();"},
  {"RangeForFindsMembers", "struct R { int v[2]; D int* begin() { return v; } D int* end() { return v + 1; } }; D int* begin(R& r) { return r.v; } D int* end(R& r) { return r.v + 2; } struct gone { D int* begin(); };", "R r{{1, 2}}; for (int v : r) *out += v;"},
  {"BindingsFindTheTupleProtocol", "struct P { int a, b; template <int I> D int get() { return 7 + I; } }; namespace std { template <class> struct tuple_size; template <size_t, class> struct tuple_element { using type = int; }; template <> struct tuple_size<P> { enum { value = 2 }; }; } struct gone {}; template <> struct std::tuple_size<gone> { enum { value = 1 }; };", "auto [a, b] = P{1, 2}; *out = a * b;"},
  {"NewFindsItsOperators", "struct A {}; D void* operator new(size_t, A) { return (void*)64; } struct alignas(64) W { int v; }; struct gone { D static void* operator new(size_t); };", "*out = (long)new (A{}) int + (long)new W;"},
  {"AClassFirstNamedInATypedef", "typedef struct Opaque* Handle; typedef struct gone* Other;", "Opaque* p = nullptr; *out = p == nullptr;"},
  {"UnusualDeclarators", "struct S { int m; }; typedef int (*Fn)(int), (S::*Member), Row[3]; D int (twice)(int x) { return 2 * x; } D auto pick() -> int (*)(int) { return twice; } D int (*again())(int) { return twice; } template <bool B = (1 > 2), int N = 1 < 2> struct U { enum { v = N }; }; typedef int (*gone)(int);", "Fn f = pick(); Member m = &S::m; *out = f(sizeof(Row)) + S{1}.*m + again()(U<>::v);"},
  {"Digraphs", "struct S <% int v<:2:>; %>; D bool operator not_eq(S, S) <% return true; %> D int gone() <% return 1; %>", "*out = S() != S();"},
  {"APragmaOutlivesAnUnusedClass", "struct Unused {\n#pragma pack(1)\n};\nstruct gone {}; struct S { char c; int i; };", "*out = sizeof(S);"},
  {"APragmaNamesAConstant", "enum { kTurns = 2 }; D void f(int* p) { _Pragma(\"unroll kTurns\") for (int i = 0; i < *p; ++i) p[i + 1] = i; } constexpr int gone = 3;", "f(out);"},
  {"AnUndefinedPredefinedMacroStaysUndefined", "#undef NULL\nenum { NULL = 4 }; enum { gone = 5 };", "*out = NULL;"},
  {"UnnamedTypesKeepTheirNumbers", "enum { first }; typedef struct { int v; } Named; struct { int v; } typedef *Pointer; enum { N = 4 }; template <class T> __device__ __noinline__ int f(T n, int* p) { return p[n]; } enum { gone };", "*out = f(N, out);"},
  {"ABlocksUsingDeclarationTakesExplicitArguments", "namespace n { template <class T> struct X { D X(int) {} }; template <class T> D int f(X<T>) { return 1; } } namespace m { template <class T> D int f(...) { return 2; } } namespace o { template <class gone> D int f(gone); }", "using n::f; using m::f; *out = f<int>(1);"},
  {"AFriendIsATemplatesParameter", "template <template <class> class Policy> class Host { friend struct Policy<Host>; static D int hook() { return 1; } static D int gone() { return 0; } }; template <class Owner> struct Outer { class Key { friend class Owner; static D int hook() { return 3; } }; }; template <class H> struct Fast { template <class T> static D auto call(int) -> decltype(T::hook()) { return T::hook(); } template <class T> static D int call(long) { return 2; } };", "*out = Fast<Host<Fast>>::call<Host<Fast>>(0) + 8 * Fast<int>::call<Outer<Fast<int>>::Key>(0);"},
  {"AFriendsParameterIsNoMember", "__device__ int f(int); struct S { int m; friend __device__ int f(int m) { return m + 1; } }; D int m(int gone) { return 0; }", "*out = f(1);", "-rdc=true"},
  {"AnArraysBoundIsReadBeforeItsName", "enum { v = 5 }; namespace n { enum { v = 2 }; D int f() { int v[v]; return sizeof v; } } namespace o { enum { v = 3, gone }; }", "*out = n::f() + v;"},
  {"AMemberSpecializedThroughAnAlias", "template <class T> struct S { D int f() { return 1; } }; namespace o { struct Q {}; } struct T { typedef S<int> Q; }; template <> D int T::Q::f() { return 2; } struct gone { D int f(); }; D int gone::f() { return 3; }", "*out = S<int>().f();"},
  {"APackOfReferencesMayBeEmpty", "template <class T> struct X {}; template <class T, class... U> D int f(T, X<U>& __restrict__... u) { return 1; } D int f(long) { return 2; } template <class T> D int f(T*) { return T::gone; }", "*out = f(1);"},
  {"ATagFirstNamedInTemplateArguments", "template <class T> struct W {}; using M = W<struct Tag>; D void f(struct Other const*); using N = W<struct gone>;", "W<Tag> w; Other* p = nullptr; *out = sizeof w + !p;"},
  {"AnOperatorWithCLinkage", "extern \"C\" { struct S { int v; }; D int operator+(S, S) { return 1; } } D int operator%(S gone, S) { return 2; }", "*out = S() + S();"},
  {"Concepts", "template <class T> concept Small = sizeof(T) < 4; template <class T> concept gone = true; template <class T> requires Small<T> && requires(T t) { t + 1; } D int f(T) { return 1; } D int f(auto) { return 2; } template <class T> D int g(T) requires (!Small<T>) { return 4; }", "*out = f('a') + g(1);", "-std=c++20"},
  {"RewrittenComparisons", "struct S { D operator int() const { return 1; } }; D bool operator==(S, long) { return false; } D bool operator%(S gone, long);", "*out = 1L != S();", "-std=c++20"},
  {"TheCompilersOwnClassesAreAlwaysThere", "namespace o { struct short2; } template <class T> struct W { enum { v = 1 }; }; template <> struct W<short2> { enum { v = 3 }; }; template <> struct W<uint3> { enum { v = 5 }; }; struct gone; template <> struct W<gone> {}; template <class T> D int of(T) { return W<T>::v; }", "*out = of(make_short2(1, 2)) + of(threadIdx);"},
  {"AnOverloadThatCannotWinStillHides", "D int f(int) { return 1; } namespace n { template <class T> struct X { typename T::gone v; }; template <class T> D int f(X<T> x) { return x.gone; } template <class T> D auto g(T t, int) -> decltype(f(t)) { return 3; } template <class T> D int g(T, long) { return 4; } }", "*out = n::g(1, 0);"},
  {"AnOperatorIsSoughtWhereItsTokenIs", "struct A {}; struct B { D B(A) {} D int operator%=(int gone); }; D int operator+(B, B) { return 2; } D int operator>>(B, B) { return 3; } D int operator>>=(B, B) { return 4; } D int operator^(B gone, B);", "*out = (A() + A()) + (A() >> A()) + (A() >>= A());"},
  {"AFoldAppliesItsOperator", "struct A { D operator int() const { return 1; } }; D int operator*(A, A) { return 5; } D int operator/(A gone, A); template <class... T> D int f(T... t) { return (t * ...); }", "*out = f(A(), A());"},
  {"ADefaultedComparisonComparesMembers", "struct A { D operator int() const { return 1; } }; D bool operator==(A, A) { return false; } D bool operator%(A gone, A); struct S { A a; D bool operator==(const S&) const = default; };", "*out = S().operator==(S());", "-std=c++20"},
  {"AGuideIsSoughtOnlyToDeduce", "template <class T> struct X { template <class U> D X(U) {} T v; }; __device__ X(int) -> X<double>; template <class T> struct Y { T v; }; __device__ Y(int gone) -> Y<char>;", "*out = sizeof(X(1)) + sizeof(Y<int>);"},
  {"ATemplateTemplateParameterDeducesArguments", "template <class T> struct Box { T v; D constexpr Box(T t) : v(t) {} }; __device__ Box(int) -> Box<long>; template <class T> struct gone { T v; }; __device__ gone(int) -> gone<char>; template <template <class> class C, class T> D auto again(C<T>) { return C(2); }", "*out = sizeof(again(Box<char>(1)));"},
  {"ALambdasTemplateParameterDeducesArguments", "template <class T> struct Box { T v; D constexpr Box(T t) : v(t) {} }; __device__ Box(int) -> Box<long>; template <class T> struct gone { T v; }; __device__ gone(int) -> gone<char>; D auto make() { return []<template <class> typename... C>(C<char>...) { return (sizeof(C{2}) + ...); }; }", "*out = make()(Box<char>(1));", "-std=c++20 -default-device"},
  {"AProbeDeducesThroughATemplateParameter", "template <class T> struct Box { D Box(T) {} }; template <class T> struct gone {}; template <class, class = void> struct Can { enum { v = 0 }; }; template <template <class> class C, class T> struct Can<C<T>, decltype(void(sizeof(C(1))))> { enum { v = 1 }; };", "*out = Can<Box<char>>::v;"},
  {"ATemplateParameterThatIsPassedOnDeducesNothing", "template <class T> struct Box {}; __device__ Box(int gone) -> Box<long>; template <template <class> class... C> struct List { enum { v = sizeof...(C) }; }; template <template <class> class C, class T, class L = List<C, C>> D int count(C<T>) { return L::v + List<C>::v; }", "*out = count(Box<char>());"},
  {"ANewExpressionDeducesInParentheses", "template <class T> struct Box { T v; D Box(T t) : v(t) {} }; __device__ Box(int) -> Box<long>; struct gone; template <template <class> class C> D int size(C<char>) { return sizeof(*new (C)(2)); }", "*out = size(Box<char>(1));"},
  {"ANamespaceIsReopenedThroughInlineOnes", "enum { n = 1 }; namespace l { inline namespace v { inline namespace w { namespace d { enum { n = 2 }; D int f(int) { return 1; } D int h(long) { return 3; } } } } } namespace l::d { D int f(long) { return 2; } D int g() { return f(0) + 10 * n; } D int h(int) { return 4; } } namespace o { namespace d { D int f(int gone); } }", "*out = l::d::g() + 100 * l::v::w::d::h(0);"},
  {"AFriendAddsNoInline", "D int f(int x); struct Unused { friend __device__ __noinline__ int f(int); }; struct gone { friend __device__ int f(int); }; D int f(int x) { return x * 3; }", "*out = f(*out);"},
  {"AFriendAddsLaunchBounds", "__global__ void k(int*); class Private { friend __global__ void __launch_bounds__(64) k(int*); friend class gone; int x; }; __global__ void k(int*) {}", "*out = 1;"},
  {"AMemberAliasHidesAClass", "struct A {}; struct Value { int v; D int gone(); }; struct B { using Value = A; D B(Value) {} }; D int operator-(B) { return 7; } template <class T> D auto neg(T a, int) -> decltype(-a) { return -a; } template <class T> D int neg(T, long) { return 2; }", "*out = neg(A(), 0);"},
  {"AConstructorsNameStandsInParentheses", "struct Z { int v; }; struct Q { D (Q)(Z) {} D int (gone)(); }; D int operator-(Q) { return 1; } template <class T> D auto neg(T a, int) -> decltype(-a) { return -a; } template <class T> D int neg(T, long) { return 2; }", "*out = neg(Z{}, 0);"},
  {"AValuesTypeIsDeduced", "template <class T> struct Box {}; template <auto V> struct Val {}; template <class T, T N> D int f(Val<N>, Box<T> = {}) { return 1; } D int f(...) { int gone = 2; return gone; }", "*out = f(Val<3>{});"},
  {"AnOperatorTakesAnEmptyPack", "struct A { D operator int() const { int gone = 1; return gone; } }; template <class T> struct X {}; template <class... T> D int operator-(A, X<T>...) { return 7; }", "*out = -A();"},
  {"ATemplateParameterHasAClassesName", "struct Tile {}; struct gone {}; template <class T, int N> struct U { static constexpr int v = 1; }; template <class T, int const Tile> struct U<T*, Tile> { static constexpr int v = 2; }; template <int N> struct U<gone, N> {};", "*out = U<int*, 3>::v;"},
  {"LambdasKeepTheirNumbers", "constexpr int first = (int)[] { return 1; }(); constexpr auto second = [] { return 2; }; constexpr int gone = [] { return 3; }(); template <class F> __device__ __noinline__ int call(F f, int* p) { return f() + *p; }", "*out = call(second, out);", "-default-device"},
  {"AVariableHidesNoBaseClass", "struct B { char c; }; namespace o { struct B { int gone; }; } namespace n { struct B { int c[4]; }; D int f(int B) { struct L : public B {}; return sizeof(L) + B; } }", "*out = n::f(1) + sizeof(B);"},
  {"ABlockDeclaresAFunctionThatAParameterHid", "D int g(int x) { return x + 1; } D int h(int gone) { return 0; } D int f(int g, int h) { { __device__ int g(int); return g(h); } }", "*out = f(1, 2);", "-rdc=true"},
  {"ASpecializationStandsOutsideItsNamespace", "namespace a { template <class T> struct I { enum { v = 1 }; }; } using namespace a; template <> struct I<int> { enum { v = 2 }; }; struct gone; template <> struct I<gone> {};", "*out = a::I<int>::v;"},
  {"AConstTypedefNamesNoClass", "template <class T> __device__ __noinline__ int call(T t) { return sizeof t + clock(); } typedef const struct { int a; } A; typedef struct { int a; } gone; enum { e };", "*out = call(e);"},
  {"AnOverriderHasNoWire", "struct B { __device__ virtual int f() { return 1; } }; struct C : B { D int f() { return 2; } D int g(int) { return 3; } D int g(int*) { int gone = 4; return gone; } };", "C c; B* volatile b = &c; *out = b->f() + c.g(1);"},
  {"AVirtualFunctionsTypeHoldsASemicolon", "template <bool> struct R { int v; }; template <class T> struct B { __device__ virtual R<requires(T t) { t + t; }> f() { return {1}; } }; struct C : B<int> { D R<true> f() { return {2}; } D int gone() { return 3; } };", "C c; B<int>* volatile b = &c; *out = b->f().v;", "-std=c++20"},
  {"AnAliasDeclaresAFunctionThatArgumentsFind", "namespace n { struct A {}; template <class T> using Fn = long(T); template <class T> __device__ Fn<T> ask; } namespace o { template <class T> using gone = long(T); template <class T> __device__ gone<T> ask; } __device__ char ask(...);", "*out = sizeof(ask(n::A()));"},
  {"ALocalClassHasAVirtualFunction", "D auto make() { struct B { __device__ virtual int f() { return 1; } }; return B(); } using B = decltype(make()); struct C : B { D int f() { return 2; } D int gone() { return 3; } };", "C c; B* volatile b = &c; *out = b->f();"},
  {"ABlockDeclaresAFunctionInParentheses", "D int f(int x) { return x + 1; } D int g(int x) { return x + 2; } D int h(int x) { return x + 3; } D int i(int gone) { return 0; } struct S { int f; int g; int h; int i; D int run(int x) { __device__ int (f)(int); __device__ int (g(int)); __device__ int h [[]] (int); return f(x) + g(x) + h(x) + (i); } };", "*out = S().run(*out);", "-rdc=true"},
  {"ALambdaAmongBasesTakesANumber", "template <class T> struct Base {}; struct Unused : Base<decltype([] {})> {}; using Second = decltype([] {}); struct gone : Base<int> {}; template <class F> __device__ __noinline__ int call(int* p) { return *p; }", "*out = call<Second>(out);", "-std=c++20 -default-device"},
  {"AFriendDeclaresATemplateFirst", "struct Unused { template <class T> friend __device__ T f(T); }; struct gone { template <class T> friend __device__ T g(T); }; template <class T> __device__ __noinline__ T f(T x) { return x * x; }", "*out = f(*out);"},
  {"AFriendBindsTheNamesInATemplatesHead", "__device__ char g(long); struct Unused { template <class T> friend __device__ auto f(T x) -> decltype(g(x)); }; __device__ long g(int); __device__ int gone(int); template <class T> __device__ auto f(T x) -> decltype(g(x));", "*out = sizeof(f(1));"},
  {"AnInstanceDeclaresItsFriendFirst", "template <class U> struct V { template <class T> friend __device__ T f(T); }; D int unused() { return sizeof(V<int>); } template <class T> __device__ __noinline__ T f(T x) { return x * x; } template <class U> struct gone { template <class T> friend __device__ T g(T); }; template <class T> __device__ T g(T);", "*out = f(*out);"},
  {"AnotherOverloadIsNoDeclarationOfAFriend", "template <class U> struct V { template <class T> friend __device__ int f(V<T>); }; template <class T> __device__ int f(V<T>) { return 1; } D int gone() { return sizeof(V<int>); } template <class T> __device__ int f(T*) { return 2; }", "*out = f(V<int>());"},
  {"InheritedConstructorsHideNoName", "namespace d { template <class T> struct I { enum { v = 3 }; }; } template <class T> struct I { enum { v = 1 }; }; namespace o { template <class gone> struct I; } namespace n { template <class T> struct I { enum { v = 2 }; }; template <class T> struct W : d::I<T> { using d::I<T>::I; D int f() { return I<T>::v; } }; }", "*out = n::W<int>().f() + I<int>::v;"},
  {"ANestedClassIsDefinedThroughADerivedOne", "struct B { struct In; struct Out; }; struct C : B {}; struct C::In { int a[3]; }; struct C::Out { int gone; }; template <class T> concept Complete = requires { sizeof(T); };", "*out = Complete<B::In>;", "-std=c++20"},
  {"APragmaDeducesArguments", "template <class T> struct Box { T v; D constexpr Box(T a) : v(a) {} }; __device__ Box(int) -> Box<short>; struct gone; D void f(int* p) {\n#pragma unroll sizeof(Box(1))\nfor (int i = 0; i < p[0]; i++) p[i + 1] += i; }", "f(out);"},
  {"APragmaAppliesOperators", "struct A { D constexpr operator int() const { return 8; } }; D constexpr int operator%(A, int) { return 2; } D constexpr int operator>>(A, int) { return 1; } D constexpr int operator\"\"_x(unsigned long long) { return 0; } D constexpr int operator/(A, int gone) { return 0; } D void f(int* p) {\n#pragma unroll (A() % 5 + (A() >> 1) + 1_x)\nfor (int i = 0; i < *p; i++) p[1] += p[1] ^ i; }", "f(out);"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Lookup, Rules, ::testing::ValuesIn(kLookupCases), kByRuleName);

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
