#include "image/plain_constants.hpp"
#include "slice/rule_case.hpp"
#include "slice/symbols/splitter.hpp"

// What unused code leaves in the module, and what else a slice keeps though nothing names it.

namespace whittle::testing {
namespace {

// clang-format off
const std::vector<RuleCase> kRootCases = {
  {"TheCompilersOwnDeclarationsNameTypes", "D double gone(double x) { return fma(x, x, x); }", "*out = fma(double(*out), 2.0, 1.0);"},
  {"TheCompilerCopiesAndConstructsByItself", "struct Big { int v[64]; }; struct C { int v; D C() : v(1) {} D ~C() {} }; struct A { __device__ virtual int f() = 0; }; struct B : A { D int f() { return 1; } }; struct gone : A { D int f() { return 2; } };", "Big zero = {}, *p = (Big*)out; p[0] = p[1]; p[2] = zero; C* many = new C[*out]; delete[] many; B b; A* volatile a = &b; *out = a->f();"},
  {"InitializerListsNeedNoName", "D void gone(std::initializer_list<int>);", "for (int v : {1, 2, 3}) *out += v;"},
  {"UnusedCodeInstantiatesAKernel", "template <class T> __global__ void k(T*) {} template <class T> D void* address() { return (void*)k<T>; } D void* unused() { return address<int>(); } template __global__ void k(char*); D void* gone() { return nullptr; }", "*out = 0;"},
  {"RelocatableCodeHoldsUnusedFunctions", "__device__ int a() { return 1; } __device__ int b() { return 2; } D int c() { static int n; return ++n; } template <class T> struct S { __device__ __noinline__ int f() { return 1; } }; template struct S<int>; D int gone() { return 0; }", "*out = 0;", "-rdc=true"},
  {"AMemberInstantiatesAKernel", "template <class T> __global__ void k(T*) {} template <class T> struct S { D void* f() { return (void*)k<T>; } }; D void* unused(S<int>& s) { return s.f(); } template <int N> __device__ int v = N; struct U { template <int N> D int g() { return v<N>; } D int h() { return g<1>(); } }; struct gone { D int h() { return 1; } };", "*out = 0;"},
  {"AnOperatorInstantiatesAKernel", "template <class T> __global__ void k(T*) {} struct A {}; template <class T> D void* operator+(A, T) { return (void*)k<T>; } D void* unused() { return A() + 1; } D int gone() { return 1; }", "*out = 0;"},
  {"UsedCountsInClassesAndBodies", "struct S { __attribute__((used)) static __device__ int f() { return 1; } }; D int g() { static __device__ __attribute__((used)) int v = 3; return v; } D int gone() { static __device__ int v = 3; return v; }", "*out = 0;"},
  {"LaterKeywordsAreNames", "enum char8_t : unsigned char { z }; D int operator+(char8_t, int) { return 9; } constexpr int consteval = 1, constinit = 1; namespace n { enum K { consteval = 2 }; enum L { constinit = 4 }; D int g() { return consteval + constinit; } } D int gone();", "*out = n::g() * (z + 1);"},
  {"TheKeywordsOf2011AreNamesBefore", "enum { nullptr = 1 }; namespace n { enum K { nullptr = 2 }; D int g() { return nullptr; } } D int gone();", "*out = n::g();", "-std=c++03"},
  {"GccsKeywordsAreNames", "enum { typeof = 1, _Complex = 1, __const = 1 }; namespace n { enum K { typeof = 2 }; enum L { _Complex = 4 }; enum M { __const = 8 }; D int g() { return typeof + _Complex + __const; } } D int gone();", "*out = n::g();"},
  {"ATemplateParameterHidesNothingBeforeItsEnd", "template <class T, class size = decltype(size(T()))> D int f(T, int) { return 1; } template <class T, int N = rank(T()), int rank = 0> D int g(T, int) { return N; } template <class T> D int f(T, long) { return 2; } template <class T> D int g(T, long) { return 5; } namespace n { struct A {}; D int size(A) { return 0; } constexpr D int rank(A) { return 3; } } namespace n { D int gone(A a) { return 0; } }", "*out = f(n::A(), 0) * g(n::A(), 0);"},
  {"ALambdaInAHeadDefinesAClass", "constexpr int v = 1, w = 8; struct B { static constexpr int v = 2, w = 16; }; struct gone {}; template <int N = [] { struct L : B { static constexpr int f() { return v; } }; return L::f(); }()> D int g() { return N; } struct alignas([] { struct L : B { static constexpr int f() { return w; } }; return L::f(); }()) S {};", "*out = v + w + g<>() + alignof(S);", "-std=c++20 -default-device"},
  {"APragmaStaysInsideAHead", "D void unused(int\n#pragma pack(1)\n) {} struct S { char c; int i; }; D void declared(int\n#pragma pack(2)\n); struct T { char c; int i; }; D void gone() {}", "*out = sizeof(S) * sizeof(T);"},
  {"OnlyANamesMeaningShowsAVariableTemplate", "template <size_t N> __device__ int a(N); template <class T, T... N> __device__ int b(N...); template <class T> struct Tr { static constexpr int x = 4; }; template <class T> __device__ int c(Tr<T>::x); constexpr int both = 5; struct Other { using both = int; }; template <class T> __device__ int d(both); D int ua() { return a<3>; } D int ub() { return b<int, 2>; } D int uc() { return c<int>; } D int ud() { return d<int>; } template <class... T> __device__ int gone(T...); template <class T> __device__ int gone2(typename T::type); D int gone3() { return sizeof gone(1); }", "*out = 0;"},
  {"TheNameOfAnOuterClassIsDeducedThroughAnAlias", "namespace n { template <class T> struct G { T t; D G(T x) : t(x) {} }; __device__ G(int) -> G<long>; } template <class X> struct B { struct I { template <class T> using B = n::G<T>; static D int f() { return sizeof(B(1)); } }; }; D int gone();", "*out = B<char>::I::f();", "-std=c++20"},
  {"ALambdaHidesItsClassFromDeduction", "namespace n { template <class T> struct B { T t; D B(T x) : t(x) {} }; __device__ B(int) -> B<long>; } template <class X> struct B { int v; D B() : v([] { using n::B; return sizeof(B(1)); }()) {} }; D int gone();", "*out = B<char>().v;"},
  {"UsingEnum", "enum class E { a = 3 }; namespace n { using enum E; } enum class gone { a };", "*out = int(n::a);", "-std=c++20"},
  {"VariablesStayButPlainConstantsGo", "constexpr int gone = 1; __constant__ int b(2); __device__ const int c = 3; extern __constant__ float d[4]; extern \"C\" __device__ int e; struct S { static constexpr int gone2 = 3; }; template <int N> struct C { static constexpr int v = N; }; D int gone3() { return C<4>::v; } D int f() { extern __device__ int g; return g; }", "*out = 0;"},
  {"WithoutAnExecutionSpaceVariablesAreTheDevices", "int a; const char* b; const int gone = 0; struct S { static inline int c = 1; }; template <class T> struct C { static inline int d = 2; }; inline int f() { return C<int>::d; } template <class T> constexpr bool tiny = sizeof(T) < 2; template <class T, bool = tiny<T>> struct Box {}; using gone2 = Box<short>;", "*out = sizeof(Box<int>);", "-default-device"},
  {"UnusedCodeInstantiatesAVariable", "template <class T> __constant__ const T table[2] = {1, 2}; struct U {}; template <class T> D T operator+(U, T i) { return table<T>[i]; } D int unused(int i) { return U{} + i; } D int gone() { return 0; }", "*out = 0;"},
  {"UnusedCodeInstantiatesAFriend", "struct Tag { friend D constexpr auto value(Tag); }; template <int N> struct Set { friend D constexpr auto value(Tag) { return N; } }; D void unused() { Set<5> s; (void)s; } D void gone() {} template <class T, int N = value(T())> D int get(T, int) { return N; } template <class T> D int get(T, long) { return -1; }", "*out = get(Tag(), 0);"},
  {"AFunctionObjectThatNobodyNamesNeedsNoMembers", "namespace a { struct F { D int operator()(int gone) const { return 1; } }; __device__ constexpr F f{}; } namespace b { struct F { D int operator()() const { return 2; } }; __device__ constexpr auto f = F{}; __device__ constexpr auto g = f; }", "*out = b::g();"},
  {"ABodyRedeclaresSharedMemory", "D char* buffer() { extern __shared__ __align__(1024) char smem[]; return smem; } D char* gone() { extern __shared__ char smem[]; return smem; }", "extern __shared__ char smem[]; smem[threadIdx.x] = 1; __syncthreads(); *out = smem[out[1]];"},
  {"ABodyRedeclaresAFunction", "D int f(int); D int unused() { __device__ __noinline__ int f(int); return 0; } D int f(int x) { return x * 3; } D int gone() { return f(1); }", "*out = f(*out);"},
  {"AlwaysInlineIsNotInline", "__device__ int first(int x) { return x; } __attribute__((always_inline)) __device__ int exported(int x) { return x * 3; } __device__ __forceinline__ int gone() { return 0; }", "*out = 1;", "-rdc=true"},
  {"TheCompilerCallsCFunctions", "__device__ int first() { return 0; } __device__ int calls; extern \"C\" __device__ int vprintf(const char*, char*) { return ++calls; } __device__ int gone() { return 0; }", "printf(\"%d\", *out);"},
  {"AnAliasDefinesAClass", "struct Q { int v; }; D int operator-(Q) { return 1; } D int operator~(Q gone); template <class T> D auto neg(T a, int) -> decltype(-a) { return -a; } template <class T> D int neg(T, long) { return 2; } using Any = struct Any_ { template <class T> D operator T() const { return T{7}; } };", "*out = neg(Any{}, 0) + sizeof(Any_);"},
  {"AConstantPointsToAFunction", "static __device__ __noinline__ int f(int x) { return x * x; } D int g(int) { return 1; } D int h(int) { return 2; } using F = int (*)(int); constexpr auto a = &f; struct S { static constexpr F b[] = {g}; }; template <class T> struct C { static constexpr T c = h; }; using Size = unsigned long; constexpr Size gone = 2 * sizeof(F);", "*out = f(3) + sizeof(C<F>);"},
  {"ALocalConstantPointsToAFunction", "D int f(int x) { return x; } D int unused(int i) { typedef int (*F)(int); static const F t[] = {f, f}; return t[i](1); } D int gone(int i) { static const int t[] = {1, 2}; return t[i]; }", "*out = 0;", "-rdc=true"},
  {"UnusedCodeOrdersSharedMemory", "template <int N> D int* s() { __shared__ int a[N]; return a; } D void unused() { s<2>(); } D void gone() {}", "s<1>()[*out] = 1; s<2>()[*out] = 2; __syncthreads(); *out = s<1>()[0] + s<2>()[1];"},
  {"UnusedCodeInstantiatesBeforeAClassIsComplete", "template <class T, class = void> struct Complete { enum { v = 0 }; }; template <class T> struct Complete<T, decltype(void(sizeof(T)))> { enum { v = 1 }; }; struct Node; using Unused = char[Complete<Node>::v + 1]; struct Node {}; using gone = char[Complete<Node>::v + 1];", "*out = Complete<Node>::v;"},
  {"UnusedCodeInstantiatesBeforeAnOverload", "struct X {}; __device__ char q(...); template <class T> struct C { char a[sizeof(q(T()))]; }; struct Unused { C<X> c; }; __device__ int q(X); struct gone { C<X> c; };", "*out = sizeof(C<X>);"},
  {"APragmaEndsWithTheBodyOfATemplate", "template <class T> D void unused() {\n#pragma pack(1)\n} D void gone() {} struct S { char c; int i; };", "*out = sizeof(S);"},
  {"ADeducedTypeLeadsToAKernel", "template <class T> __global__ void fill(T*) {} struct S { template <class T> D void* f() { return (void*)fill<T>; } }; D auto make() { return S{}; } D void* unused() { return make().f<int>(); } D int gone() { return 0; }", "*out = 0;"},
  {"AnAbbreviatedTemplateLeadsToAKernel", "template <class T> __global__ void fill(T*) {} D void* address(auto x) { return (void*)fill<decltype(x)>; } D void* unused() { return address(1); } D int gone(auto) { return 0; }", "*out = 0;", "-std=c++20"},
  {"AVariableTemplateIsInitializedInParentheses", "template <class T> __device__ int v(3); D int unused() { return v<int>; } template <class T> __device__ int gone(T);", "*out = 0;"},
  {"AnInitializerRedeclaresSharedMemory", "struct S { char* p; D S() : p([] { extern __shared__ __align__(256) char smem[]; return smem; }()) {} }; typedef char Aligned[] __attribute__((aligned(64))); D char* unused() { extern __shared__ Aligned more; return more; } D int gone() { return 0; }", "extern __shared__ char smem[], more[]; *out = smem[*out] + more[out[1]];"},
  {"AFriendNamesAnotherClassByAnAlias", "struct A {}; __device__ int operator+(A, A); template <class T> struct W { using U = A; friend __device__ int operator+(U, U) { return sizeof(T); } }; D void unused() { W<int> w; (void)w; } D void gone() {}", "*out = A() + A();", "-rdc=true"},
  {"UnusedCodeInstantiatesEarlyThroughOtherNames", "template <class T, class = void> struct Has { enum { v = 0 }; }; template <class T> struct Has<T, decltype(void(sizeof(T)))> { enum { v = 1 }; }; template <class T> struct M; struct N; using A = N; D int a() { return Has<A>::v; } D int b() { return Has<M<int>>::v; } struct N {}; template <class T> struct M {}; struct O { struct I; static constexpr int early = Has<I>::v; struct I {}; }; D int gone() { return Has<A>::v; }", "*out = Has<N>::v + 2 * Has<M<int>>::v + 4 * Has<O::I>::v;"},
  {"UnusedCodeInstantiatesBeforeASpecialization", "template <class T, class = void> struct Has { enum { v = 0 }; }; template <class T> struct Has<T, decltype(void(sizeof(T)))> { enum { v = 1 }; }; template <class T> struct M; D int unused() { return Has<M<int>>::v; } template <> struct M<int> {}; D int gone() { return Has<M<int>>::v; }", "*out = Has<M<int>>::v;"},
  {"AClassThatIsDefinedAtOnceHasNoEarlyUse", "template <class T> struct Size { enum { v = sizeof(T) }; }; namespace a { struct N {}; } D int gone() { return Size<a::N>::v; } namespace b { struct N { int x; }; }", "*out = Size<a::N>::v + Size<b::N>::v;"},
  {"ANumberHoldsNoAddressWhereverConstStands", "D int width(int) { return 1; } template <class T, int N> struct Is { enum { v = N }; }; namespace n { struct width {}; } template <class T> struct Flag { static bool const on = Is<n::width, 1>::v; }; D int gone() { return Flag<int>::on; }", "*out = 1;"},
  {"AComparisonLooksLikeTemplateArguments", "template <class T> D T rank(T t) { return t; } struct Base { static constexpr bool high = false; }; template <int rank> struct Shape : Base { static constexpr bool low = rank < 2, high = rank > 4; }; D void gone() {}", "*out = Shape<5>::high;"},
  {"UnusedCodeInstantiatesWhatIsNotUnderstood", "template <class T> struct size {}; template <class T> __global__ void fill(T*) {} template <int size, bool B = size < 4> D void* address() { return (void*)fill<char[size]>; }; D void* unused() { return address<2>(); } D void gone() {}", "*out = 0;"},
  {"AMemberIsNotUnderstood", "template <class T> struct size {}; struct U { static constexpr int size = 1; static inline int counter = size < 2, other = size > 0; }; D void gone() {}", "*out = 0;", "-default-device"},
  {"AnInstantiationIsNotUnderstood", "template <class T> struct size {}; namespace n { constexpr int size = 1; template <bool B> struct S { __device__ int f() { return B; } }; template struct S<size < 3>; } D void gone() {}", "*out = 0;", "-rdc=true"},
  {"ANamespaceHasAPrefix", "namespace a { D int f(int) { return 1; } } namespace b { D int g(int) { return 1; } } namespace c { D int h(int) { return 1; } } D int f(long) { return 2; } D int g(long) { return 2; } D int h(long) { return 2; } using namespace a; extern \"C++\" using namespace b; extern \"C++\" namespace c { D int call() { return h(1); } D void gone() {} }", "*out = f(1) + 3 * g(1) + 9 * c::call();"},
  {"AVariableIsInitializedByANameInParentheses", "struct Config { using type = int; }; __device__ int counter(typename Config::type(3)); constexpr int kStart = 3; template <class T> __device__ int each(kStart); D int unused() { return each<int>; } template <class T> __device__ int gone(Config);", "*out = 0;"},
  {"ATemplateParametersDefaultDeclaresAClass", "template <class...> struct L {}; template <class T = L<class X>, class F = void(class Y, int)> struct U; namespace a { using T = L<class X*, class Y*>; } namespace b { using T = L<class X*, class Y*>; } template <class, class> struct Same { enum { v = 0 }; }; template <class T> struct Same<T, T> { enum { v = 1 }; }; template <class T> struct gone;", "*out = Same<a::T, b::T>::v;"},
  {"CLinkageHasOtherSpellings", "__device__ int first() { return 0; } namespace a { extern \"C\" __device__ int f(int); } namespace b { extern R\"(C)\" { __noinline__ __device__ int f(int); } } namespace c { extern \"\\103\" __device__ int f(int x) { return x * 3; } } D void gone() {}", "*out = a::f(*out);"},
  {"AFriendDeclaresAnOperatorBeforeItsUse", "struct S { int v; friend __device__ int operator+(S, S); }; D auto twice(S a) { return a + a; } D int operator+(S a, S b) { return a.v * b.v; } D void gone() {}", "*out = twice(S{*out});", "-rdc=true"},
  {"ASpecializationGoesThroughAUsingDeclaration", "namespace n { template <class T> struct Tr { enum { r = 0 }; }; typedef char U; } typedef long U; using n::Tr; template <> struct Tr<int> { enum { r = sizeof(U) }; }; D void gone() {}", "*out = Tr<int>::r;"},
  {"AClassHasItsNamespacesName", "namespace vec { struct vec { int v; }; } struct R { int v; }; D R f(long) { return {1}; } D vec::vec (f)(int) { return {2}; } D void gone() {}", "*out = f(1).v;"},
  {"AUsingDeclarationDeducesArguments", "namespace n { template <class T> struct Base { __device__ static int f() { return sizeof(T); } }; } template <class T> struct X { T v; __device__ X(T t) : v(t) {} }; X(int) -> X<double>; struct Y : n::Base<X<int>>, n::Base<X<double>> { using n::Base<decltype(X(1))>::f; }; D void gone() {}", "*out = Y::f();"},
  {"AMembersBodyGivesCLinkage", "__device__ int first() { return 0; } extern \"C\" { struct U { __device__ void unused() { __device__ int g(int); } }; } __device__ __noinline__ int g(int x) { return x * x; } D void gone() {}", "*out = g(*out);"},
  {"ADefaultedComparisonIsConstrained", "namespace m { struct M { int v; __device__ operator int() const { return v; } }; } namespace o { D bool operator==(const m::M& a, const m::M& b) { return a.v % 2 == b.v % 2; } namespace i { template <class T> struct S { T m; __device__ bool operator==(const S&) const requires requires { T{}; } = default; }; } } D void gone() {}", "o::i::S<m::M> a{{out[0]}}, b{{out[1]}}; *out = a == b;", "-std=c++20"},
  {"AQualifiedClassNumbersALambda", "namespace n { struct S; } struct n::S : decltype([] {}) {}; namespace n { using L = decltype([](int x) { return x * x; }); } template <class F> __noinline__ int run(int x) { return F()(x); } D void gone() {}", "*out = run<n::L>(*out);", "-std=c++20 -default-device"},
  {"AConstantHasExternalLinkage", "extern const int exported = 3; constexpr int gone = 1;", "*out = 0;", "-rdc=true"},
  {"AFriendOrABodyAlignsAClass", "struct S; struct T; struct U { friend struct __attribute__((aligned(32))) S; }; D void unused() { struct __attribute__((aligned(64))) T* p = nullptr; (void)p; } struct S { int a; }; struct T { int a; }; struct alignas(8) gone {};", "*out = alignof(S) + alignof(T);"},
  {"AnOperatorIsNamedAsAValue", "struct A {}; D int operator+(A, A) { return 1; } template <class R> D int h(R (*)(A, A), int) { return 1; } D int h(int (*)(A, A), long) { return 2; } D void gone() {}", "*out = h(operator+, 0);"},
  {"AParameterIsAFunctionOfAClass", "struct Arg {}; namespace m { struct Other {}; } D int f(int(const Arg), int(m::Other)) { return 1; } D void gone() {}", "*out = f(nullptr, nullptr);"},
  {"ALocalClassWithAnAttributeHasABase", "struct Base { int a = 1; }; D int f(int Base) { struct alignas(4) L : Base {}; return L().a; } D void gone() {}", "*out = f(2);"},
  {"ABuiltInTypeSharesItsNameWithAClass", "namespace n { struct __int128_t {}; } template <class T> struct Tr { enum { w = 1 }; }; template <> struct Tr<__int128_t> { enum { w = 2 }; }; D void gone() {}", "*out = Tr<__int128>::w;", "--device-int128"},
  {"AComparisonNeedsNoGuessWithoutAComma", "template <class T> struct bits { enum { value = sizeof(T) }; }; template <class T> struct value {}; template <class T> struct Small { static constexpr bool yes = bits<T>::value < 8; }; D bool gone() { return Small<int>::yes; }", "*out = 0;"},
  {"AnEmptyClassIsAlignedByAMemberOfAnother", "struct Config { static constexpr int kAlign = 16; static constexpr int gone = 1; }; struct alignas(Config::kAlign) F {}; __device__ F f;", "*out = 1;"},
  {"AnotherDeclarationRetainsADefinition", "D int hook() __attribute__((used)); D int hook() { return 1; } struct S { friend D int other() __attribute__((used)); }; D int other() { return 2; } D int gone() { return 0; }", "*out = 0;"},
  {"AnInitializerLooksLikeAParameter", "constexpr int k = 1; struct K { static constexpr int K1 = 1; }; struct K1; template <class T> __device__ int a(T(1)); template <class T> __device__ int b(T{}); template <class T> __device__ int c(int(sizeof(T))); template <class T> __device__ int d(__alignof__ k); template <class T> __device__ int e(T::K1); D int ua() { return a<int>; } D int ub() { return b<int>; } D int uc() { return c<int>; } D int ud() { return d<int>; } D int ue() { return e<K>; } template <class T> __device__ int gone(T (&)[2], decltype(T(1)), int = 1); D int gone2(int (&v)[2]) { return sizeof gone(v, 1); }", "*out = 0;"},
  {"AConstantInParenthesesPointsToAFunction", "D int f(int x) { return x; } using F = int (*)(int); constexpr F p(f); constexpr int k = 1; constexpr int gone(k);", "*out = 0;"},
  {"AFriendCompletesAFunctionOfItsOwnClass", "template <class T> struct S; __device__ int f(S<int>*); template <class T> struct S { friend __device__ int f(S*) { return sizeof(T); } }; D void unused() { S<int> s; (void)s; } D void gone() {}", "*out = f((S<int>*)out);", "-rdc=true"},
  {"AClassIsDeclaredOrDefinedWithADeclarator", "template <class T, class = void> struct Has { enum { v = 0 }; }; template <class T> struct Has<T, decltype(void(sizeof(T)))> { enum { v = 1 }; }; typedef struct A A; typedef struct B B_t; struct C; struct E; struct F; struct Config { using type = F; }; D int a() { return Has<A>::v; } D int b() { return Has<B_t>::v; } D int c() { return Has<C>::v; } D int e() { return Has<E>::v; } D int f() { return Has<Config::type>::v; } struct A {}; struct B {}; typedef struct C {} C_t; __device__ struct E {} root; struct F {}; D int gone() { return Has<A>::v; }", "*out = Has<A>::v + 2 * Has<B>::v + 4 * Has<C>::v + 8 * Has<E>::v + 16 * Has<F>::v;"},
  {"AnUnusedTemplateInstantiatesEarly", "template <class T, class = void> struct Has { enum { v = 0 }; }; template <class T> struct Has<T, decltype(void(sizeof(T)))> { enum { v = 1 }; }; struct A; struct B; template <class T> struct U { char a[Has<A>::v + 1]; }; template <class T, int = Has<B>::v> struct V; struct A {}; struct B {}; template <class T, int = Has<B>::v> struct gone;", "*out = Has<A>::v + 2 * Has<B>::v;"},
  {"ALaterOverloadTakesTheClassByAnotherName", "template <class T, class = void> struct Has { enum { v = 0 }; }; template <class T> struct Has<T, decltype(void(q(*(T*)0)))> { enum { v = 1 }; }; struct Base {}; struct A : Base {}; struct B {}; using Alias = B; typedef struct { int a; } C; D int a() { return Has<A>::v; } D int b() { return Has<B>::v; } D int c() { return Has<C>::v; } D int e() { return Has<float4>::v; } __device__ int q(Base&); __device__ int q(Alias&); __device__ int q(C&); __device__ int q(float4&); D int gone() { return Has<A>::v; }", "*out = Has<A>::v + 2 * Has<B>::v + 4 * Has<C>::v + 8 * Has<float4>::v;"},
  {"TheFirstArgumentDecidesAnInstancesAlignment", "typedef __align__(16) float Aligned; template <class T> struct Box { T v; }; template <class T> struct Other { T v; }; D float unused(Box<Aligned> b) { return b.v; } D float gone(Other<float> o) { return o.v; }", "*out = sizeof(Box<float>) + sizeof(Other<float>);"},
  {"AnAlignedAliasReachesATemplateIndirectly", "template <int, class T> struct Box { char c; T v; }; typedef float __align__(16) A; template <class T> using Via = Box<0, T>; struct U { Via<A> b; }; template <class T> struct V { Box<1, A const> b; }; template <class T> D Box<2, T> make(T) { return {}; } D float deduces(A a) { return make(a).v; } typedef struct Q { float x; } AQ __attribute__((aligned(16))); struct W { Box<3, AQ> b; }; struct X { Box<4, int __attribute__((aligned(16)))> b; }; D int local() { using L = int __attribute__((aligned(16))); return sizeof(Box<5, L>); } D int gone() { using L = int; alignas(16) L a[4] = {}; return a[0] + sizeof(Box<5, L>); }", "out[0] = sizeof(Box<0, float>); out[1] = sizeof(Box<1, const float>); out[2] = sizeof(Box<2, float>); out[3] = sizeof(Box<3, Q>); out[4] = sizeof(Box<4, int>); out[5] = sizeof(Box<5, int>);"},
  {"ASpecializationOfAKernelNeedNotSaySo", "template <class T> __global__ void fill(T* p); template <> void fill(float* p) { *p = 2; } D void gone() {}", "*out = 0;"},
  {"ABodyRedeclaresAFunctionInAnUnusualForm", "template <int> struct A {}; D int f(int x, int y) { return x * y; } D int g(int x) { return x * x; } D int h(int x, A<1>) { return x * x; } typedef int Function(int); D void a() { __device__ int f(int, int = 1) __attribute__((noinline)); } D void b() { __noinline__ __device__ Function g; } D void c() { __device__ int h(int, A<int{1}>) __attribute__((noinline)); } D int gone() { alignas(16) int x = f(1, 2); return x; }", "*out = f(*out, 2) + g(out[1]) + h(out[2], {});"},
  {"AFriendIsDeclaredInAnUnusualForm", "D int f(int x) { return x * x; } D int g(int x) { return x; } D int h(int x) { return x * x * x; } typedef int Function(int); struct U { friend __noinline__ __device__ int g(int), f(int); }; struct V { friend __noinline__ __device__ Function h; }; struct gone { friend __device__ int g(int), f(int); };", "*out = f(*out) + h(out[1]);"},
  {"AStaticVariableOnlyLooksConstant", "D char a() { static const char text[] = \"abc\", *next = text; return *next++; } D int b() { static int n[sizeof(const int)]; return ++n[0]; } D int c() { if constexpr (true) static int n; return 0; } D int gone() { static const int x = 1, y = 2; return x + y; }", "*out = 0;", "-rdc=true"},
  {"AConstantOfATemplatePointsToAFunction", "struct Ops { int (*a)(int); }; template <class T> struct ByMember { static constexpr auto p = T::one; }; struct Impl { D static int one(int x) { return x; } D static int two(int x) { return 2 * x; } }; template <class T> struct ByType { static constexpr Ops ops = {T::two}; }; D int a() { return ByMember<Impl>::p(1); } D const Ops* b() { return &ByType<Impl>::ops; } template <class T> struct Size { static constexpr int value = sizeof(T); }; template <class T> struct Copy { static constexpr auto v = T::value; }; D int gone() { return Copy<Size<int>>::v; }", "*out = 0;"},
  {"UnusedCodeGivesATemplateAFunction", "static __device__ __noinline__ int f(int x, int y) { return x * y; } struct P { __device__ virtual int g() const { return 1; } }; template <class T, T V> struct K { static constexpr T value = V; }; template <class T> struct One { static constexpr T object{}; }; D int a() { return K<int (*)(int, int), f>::value(1, 2); } D int h(int) { return 1; } using H = K<int (*)(int), h>; D int c() { return H::value(1); } D const void* b() { return &One<P>::object; } D int gone() { return K<int, 1>::value; }", "*out = f(*out, 3);"},
  {"ALocalConstantOfATemplatePointsToAFunction", "template <class T> D T f(T x) { return x; } template <class T> D T go(int i) { using F = T (*)(T); static const F t[] = {f<T>, f<T>}; return t[i](1); } D int unused(int i) { return go<int>(i); } D void gone() {}", "*out = 0;", "-rdc=true"},
  {"AFriendInATemplateAddsAKnownAttribute", "__device__ void f(int); template <class T> struct U { friend __attribute__((noreturn)) __device__ void f(int); }; D void unused() { U<int> u; (void)u; } template <class T> __device__ __forceinline__ void g(T); template <class T> struct V { template <class W> friend __device__ __forceinline__ void g(W); }; D void gone(V<int>) {}", "f(1); *out = 3;", "-rdc=true"},
  {"AFriendGivesCLinkage", "extern \"C\" { struct V { friend __device__ int g(int); }; } __device__ int g(int); struct gone { friend __device__ int g(int); };", "*out = g(2);", "-rdc=true"},
  {"ABodyGivesSharedMemoryABound", "D int unused() { extern __shared__ int smem[64]; return smem[0]; } D int gone() { extern __shared__ int smem[], more[]; return smem[0] + more[0]; }", "extern __shared__ int smem[]; *out = smem[*out];"},
  {"UnusedCodeInstantiatesALambda", "constexpr auto next = [](auto x) { static int n; return ++n + x; }; D int unused() { return next(1); } D void gone() {}", "*out = 0;", "-rdc=true -default-device"},
  {"ADefaultArgumentMakesALambdaInABody", "template <auto = [] {}> struct Unique {}; D void unused() { Unique<> u; (void)u; } template <class F> __device__ __noinline__ int call(F, int x) { return x * x; } D void gone() {}", "*out = call(Unique<>{}, *out);", "-std=c++20 -default-device"},
  {"ALocalClassStandsAfterAClassBody", "struct B { D static int g(int) { return 1; } }; D int g(long) { return 2; } struct Y { int (*f)(); } constexpr y = {[] { struct L : B { __device__ int h() { return g(0); } }; return L().h(); }}; D void gone() {}", "*out = y.f();", "-default-device"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Roots, Rules, ::testing::ValuesIn(kRootCases), kByRuleName);

TEST(Slicer, AStaticAssertInAUsersHeaderStillFails) {
  Request request = ptx_request(storing("0", "#include \"h.h\""));
  request.headers["h.h"] = "static_assert(sizeof(int) == 3, \"odd size\");";
  EXPECT_TRUE(fails_with(ErrorKind::compile, "odd size", [&] { private_compiler().compile(request); }));
}

TEST(Slicer, InternalNamesFollowTheFirstExternalDefinition) {
  Request request = ptx_request(storing("counter", "#include \"h.h\""));
  for (const char* first : {"inline __device__ int a(); __device__ int a() { return 1; }",
                            "namespace { struct L {}; } __device__ int a(L) { return 1; }",
                            "struct S { static const int x; }; const int S::x = 3;"}) {
    request.headers["h.h"] = concat(first, "__device__ int b() { return 2; } namespace { __device__ int counter; }");
    request.header_mode = HeaderMode::sliced;
    const std::string sliced = private_compiler().compile(request).code();
    request.header_mode = HeaderMode::stock;
    EXPECT_EQ(sliced, private_compiler().compile(request).code()) << first;
  }
}

TEST(Slicer, VerifyExcusesOnlyPlainConstants) {
  slice::Unit unit;
  slice::add_pieces(unit,
                    "#line 1 \"h\"\nnamespace a { inline namespace v { constexpr int n = 1; } }\n"
                    "namespace b { __attribute__((device)) const int n = 1; }\n"
                    "template <class T> struct S { static constexpr int c = 1; static inline int m; };\n"
                    "template <class T> extern T declval; extern int flag;\n"
                    "int f() { static int s; } int g() { static const int s = 1; }\n",
                    [](const std::string& /*file*/, uint32_t /*line*/) { return slice::Origin::user; });
  const image::PlainConstants constants(unit);
  for (const char* symbol : {"_ZN1a1v1nE", "_ZN1SIiE1cE", "_ZZ1gvE1s", "_Z7declvalIiE"})
    EXPECT_TRUE(constants.holds(symbol)) << symbol;
  for (const char* symbol : {"_ZN1b1nE", "_ZN1SIiE1mE", "_ZZ1fvE1s", "flag", "other"})
    EXPECT_FALSE(constants.holds(symbol)) << symbol;
}

TEST(Slicer, KernelsThatShareWithTheWantedOneStay) {
  const std::vector<std::pair<const char*, const char*>> headers_and_statements{
      {"static __device__ __noinline__ int f(int a, int b) { return a * b + threadIdx.x; } struct V { int v; };"
       "D int operator-(V v) { return f(v.v, 9); } __global__ void other(int* p) { *p = -V{*p}; }",
       "*out = f(*out, 3);"},
      {"__global__ void other(int* p) { extern __shared__ __align__(128) char smem[]; *p = smem[*p]; }",
       "extern __shared__ char smem[]; smem[threadIdx.x] = 1; __syncthreads(); *out = smem[out[1]];"},
      {"D int* tile() { __shared__ int a[4]; return a; } __global__ void other(int* p) { *p = tile()[*p]; }",
       "tile()[*out] = 1; __syncthreads(); *out = tile()[0];"},
      {"D int f(int x, int y) { return x < 2 ? y : f(x - 1, y) * f(x - 2, y); } __global__ void other(int* p) { *p = "
       "f(*p, p[1]); }",
       "*out = f(*out, 3);"},
      {"__shared__ int tile[32]; __global__ void other(int* p) { tile[*p] = 1; *p = tile[p[1]]; }",
       "tile[*out] = 2; *out = tile[out[1]];"},
      {"__attribute__((__noinline__)) __device__ int f(int a, int b) { return a * b; }"
       "__global__ void other(int* p) { *p = f(*p, p[1]); }",
       "*out = f(*out, 3);"},
      {"extern __shared__ int unbounded[], sized[32]; __global__ void other(int* p) { *p = sized[p[1]]; }",
       "sized[*out] = 2; *out = sized[out[1]];"},
      {"extern __shared__ int sized[32]; __global__ void other(int* p) { sized[*p] = 1; *p = sized[p[1]]; }",
       "sized[*out] = 2; *out = sized[out[1]];"},
      {"static __device__ void note(int v, int* to) { static int last; if (to) *to = last; else last = v; }"
       "__global__ void other(int* p) { note(0, p); }",
       "note(*out, nullptr);"},
      {"template <class T> using Int = int;"
       "static __device__ void note(int v, int* to) { static Int<const int> last; if (to) *to = last; else last = v; }"
       "__global__ void other(int* p) { note(0, p); }",
       "note(*out, nullptr);"}};
  for (const auto& [header, statements] : headers_and_statements) {
    Request request = request_over(concat(header, " __global__ void gone() {}"), statements);
    request.kernels = {"probe"};
    EXPECT_TRUE(slices_like_stock(request)) << header;
    EXPECT_FALSE(has_text(private_compiler().compile(request).code(), "gone")) << header;
  }
}

TEST(Slicer, AKernelThatInstantiatesATemplateFirstStays) {
  for (const char* earlier : {"template <class T, class = void> struct Trait { enum { value = 1 }; }; struct Node;"
                              "template <class T> struct Trait<T, decltype(void(sizeof(T)))> { enum { value = 2 }; };"
                              "__global__ void first(int* p) { *p = Trait<Node>::value; } struct Node {};",
                              "template <class T> __device__ constexpr int pick(T) { return 1; } struct Node {};"
                              "template <class T> struct Trait { enum { value = pick(T()) }; };"
                              "__global__ void first(int* p) { *p = Trait<Node>::value; } __device__ constexpr int "
                              "pick(Node) { return 2; }"}) {
    Request request = ptx_request(storing("Trait<Node>::value", concat(earlier, "__global__ void gone() {}")));
    request.kernels = {"probe"};
    EXPECT_TRUE(slices_like_stock(request)) << earlier;
    EXPECT_FALSE(has_text(private_compiler().compile(request).code(), "gone")) << earlier;
  }
}

TEST(Slicer, VerifyExcusesAVariableThatOnlyAnotherKernelInstantiates) {
  Request request =
      ptx_request(storing("1", "template <class T> __device__ T v; __global__ void other() { v<float> = 1; }"));
  request.kernels = {"probe"};
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(Slicer, AHeaderInstantiatesAKernelThroughTheMainFile) {
  Request request = request_over(
      "template <class T> __global__ void fill(T*) {} struct Tag {};"
      "template <class T> D void* go(T t) { return hook(t); } D void* unused() { return go(Tag()); }",
      "*out = 0;");
  request.source += "template <class T> D void* hook(T) { return (void*)fill<T>; }";
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(Slicer, AHeaderInstantiatesWhatTheMainFileDeclaredBeforeIt) {
  Request request = request_over("D void* unused() { return (void*)fill<int>; }", "*out = 0;");
  request.source.insert(0, "template <class T> __global__ void fill(T*) {}\n");
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(Slicer, AHeaderInstantiatesAKernelThroughAMemberThatTheMainFileDefines) {
  const std::array<std::pair<const char*, const char*>, 2> members{{
      {"struct S { struct In; }; template <class T> __device__ void* late() { return T::In::template get<T>(); }"
       "__device__ inline void* unused() { return late<S>(); }",
       "struct S::In { template <class T> static __device__ void* get() { return (void*)fill<T>; } };"},
      {"template <class T> struct S { static void (*const fn)(T*); };"
       "__device__ inline void* unused() { return (void*)S<int>::fn; }",
       "template <class T> void (*const S<T>::fn)(T*) = fill<T>;"},
  }};
  for (const auto& [header, definition] : members) {
    Request request = ptx_request(concat("#include \"h.h\"\ntemplate <class T> __global__ void fill(T*) {}\n",
                                         definition, "\n__global__ void k() {}\n"));
    request.headers["h.h"] = as_library(header);
    EXPECT_TRUE(slices_like_stock(request)) << definition;
  }
}

TEST(Slicer, AHeaderInstantiatesAKernelThroughATemplateOfTheToolkit) {
  for (const char* rest : {
           "template <class T> D void* operator+(Box<T>, Box<T>) { return (void*)fill<T>; }"
           "D void* unused(Box<int> a) { return cuda::std::plus<>{}(a, a); }",
           "template <class T> struct cuda::std::tuple_size<Box<T>> { static constexpr auto kernel = &fill<T>; "
           "static constexpr size_t value = kernel != nullptr; };"
           "D int unused() { return cuda::std::tuple_size_v<Box<int>>; }",
       }) {
    const std::string header = concat(
        "#include <cuda/std/functional>\n#include <cuda/std/utility>\n"
        "template <class T> __global__ void fill(T*) {} template <class T> struct Box {};",
        rest);
    EXPECT_TRUE(slices_like_stock(request_over(as_library(header), "*out = 0;"))) << rest;
  }
}

TEST(Slicer, AHeaderOrdersTheSharedMemoryOfTheToolkitsTemplates) {
  Request request = ptx_request(
      storing("cub::BlockReduce<int, 128>().Sum(threadIdx.x) + sum_of_256(threadIdx.y)", "#include \"h.h\""));
  request.headers["h.h"] = as_library(
      "#include <cub/block/block_reduce.cuh>\n#define sum_of_256 cub::BlockReduce<int, 256>().Sum\n"
      "__device__ inline int unused(int v) { return sum_of_256(v); }");
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(Slicer, AHeaderInstantiatesAKernelThroughAClassOfTheMainFile) {
  Request request = request_over(
      "template <class T> __global__ void fill(T*) {} struct Config;"
      "template <class T> D void* go(T*) { return T::template f<int>(); } D void* unused() { return go((Config*)0); }",
      "*out = 0;");
  request.source += "struct Config { template <class T> D static void* f() { return (void*)fill<T>; } };";
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(Slicer, AClassIsFirstDeclaredWhereItIsFirstNamed) {
  for (const char* header : {"using P = struct X;", "template <class T = class X> struct U {};",
                             "D void unused(struct __attribute__((unused)) X*) {}"}) {
    Request request = request_over(header, "*out = 0;");
    request.source += "namespace n { __global__ void k(struct X*) {} }";
    EXPECT_TRUE(slices_like_stock(request)) << header;
  }
}

TEST(Slicer, CodeThatAsksForItsPositionGetsStockLibrarys) {
  constexpr std::string_view kLibrary =
      "#define ADD(a, b) ((a) + (b))\n#include <cuda/std/source_location>\n"
      "D int column(int c = __builtin_COLUMN()) { return c; } D int line(int l = __builtin_LINE()) { return l; }\n"
      "D int where(cuda::std::source_location l = cuda::std::source_location::current()) { return l.line(); }";
  for (const char* statement : {"*out = ADD(1, 2) + column();", "*out = 1 /* a\n b */ + \\\n line();",
                                "*out = ADD(out[1],\n out[2]) + where();"}) {
    const Image image = private_compiler().compile(request_over(kLibrary, statement));
    EXPECT_EQ(image.report().header_mode, HeaderMode::stock) << statement;
    EXPECT_TRUE(has_text(image.report().fallback_reason, "its own line or column"));
  }
  EXPECT_TRUE(slices_like_stock(request_over(kLibrary, "*out = ADD(1, 2);")));
}

TEST(Slicer, AnAbiPragmaCountsOnAnyDeclarationOfItsFunction) {
  constexpr std::string_view kPragma = "\n#pragma nv_abi preserve_n_data(8)\n";
  for (const std::string& unused : {concat("struct Unused {", kPragma, "friend __device__ int f(int); };"),
                                    concat("D void unused() {", kPragma, "int f(int); }")}) {
    const std::string header =
        concat("__device__ int f(int);", unused, "__device__ __noinline__ int f(int x) { return x * x; }");
    EXPECT_TRUE(slices_like_stock(request_over(as_library(header), "*out = f(*out);"))) << unused;
  }
}

TEST(Slicer, APragmaAtTheEndOfAHeaderAppliesToTheSource) {
  Request request =
      ptx_request(storing("f(*out)", "#include \"h.h\"\n__device__ __noinline__ int f(int x) { return x * x; }"));
  request.headers["h.h"] = "#pragma nv_abi preserve_n_data(16)\n";
  EXPECT_TRUE(slices_like_stock(request));
}

TEST(Slicer, APredicateThatAHeaderAssertsReachesTheSource) {
  EXPECT_TRUE(slices_like_stock(
      request_over("#assert machine(gpu)", "\n#if #machine(gpu)\n*out = 1;\n#else\n*out = 2;\n#endif\n")));
}

}  // namespace
}  // namespace whittle::testing
