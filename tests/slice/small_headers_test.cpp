#include "slice/rule_case.hpp"

// In these cases nothing that the unused code spells shows its effect, so only small headers are sure to keep it.

namespace whittle::testing {
namespace {

class SmallHeaders : public ::testing::TestWithParam<RuleCase> {};

TEST_P(SmallHeaders, KeepWhateverLeadsToATemplateWhoseFirstUseMatters) {
  constexpr std::string_view kSharedText = R"(
    template <class T, class = void> struct Complete { enum { v = 0 }; };
    template <class T> struct Complete<T, decltype(void(sizeof(T)))> { enum { v = 1 }; };
    template <class T, class = void> struct HasF { enum { v = 0 }; };
    template <class T> struct HasF<T, decltype(void(f(*(T*)0)))> { enum { v = 1 }; };
    template <auto F> struct Hold { static constexpr auto pointer = F; };
    template <class T> struct Plain { T value; };
    struct A { static __noinline__ __device__ int g(int x) { return x * x + 1; } };
    D int gone() { return Plain<int>().value; }
  )";
  Request request = request_over(concat(kSharedText, GetParam().header), GetParam().statements);
  for (const std::string_view option : split(GetParam().options, ' ')) request.options.emplace_back(option);
  EXPECT_TRUE(slices_like_stock(request));
  EXPECT_FALSE(contains(private_compiler().trim(request), "gone"));
}

// clang-format off
const std::vector<RuleCase> kSmallHeaderCases = {
  {"ThroughAnAlias", "struct N; using Check = Complete<N>; D int unused() { return Check::v; } struct N {};", "*out = Complete<N>::v + Plain<int>().value;"},
  {"ForTheElementsOfAnExternArray", "template <class T> struct Vec { T v[4]; }; extern __device__ Vec<double> vectors[]; D int unused() { return sizeof(Vec<double>); }", "memcpy(out, (void*)&vectors, 16);", "-rdc=true"},
  {"ThroughAnotherTemplate", "struct N; template <class T> struct Via : Complete<N> {}; D int unused() { return Via<int>::v; } struct N {};", "*out = Complete<N>::v;"},
  {"ThroughAReturnType", "struct N; __device__ Complete<N>& get(); D int unused() { return sizeof(get()); } struct N {};", "*out = Complete<N>::v;"},
  {"InAMemberOfTheTemplatesName", "struct N; struct U { static constexpr int Complete = ::Complete<N>::v; }; struct N {};", "*out = Complete<N>::v;"},
  {"InADefaultArgument", "struct S {}; template <class T, int = HasF<S>::v> struct Unused; D int f(S) { return 1; }", "*out = HasF<S>::v;"},
  {"BeforeAnOverloadForABase", "struct B {}; using C = B; struct S : C {}; D int unused() { return HasF<S>::v; } D int f(B) { return 1; }", "*out = HasF<S>::v;"},
  {"BeforeAGenericOverload", "struct S {}; D int unused() { return HasF<S>::v; } template <class T> D int f(T) { return 1; }", "*out = HasF<S>::v;"},
  {"APointerHasAnAliasedType", "using F = int(int); template <class T> struct H { static constexpr F* p = T::g; }; D int unused() { return H<A>::p(1); }", "*out = A::g(3);"},
  {"APointerArrivesThroughATemplate", "template <class T> struct H : Hold<(&T::g)> {}; D int unused() { return H<A>::pointer(1); }", "*out = A::g(3);"},
  {"APointerSharesItsNameWithAValue", "struct Color { float r, g, b; }; template <class T> struct U { char c[sizeof(Hold<&A::g>::pointer)]; };", "*out = A::g(3);"},
  {"AnArgumentHasTwoSpellings", "enum E { one = 1, first = 1 }; template <E> struct Tag {}; using Unused = Tag<first>; template <class T> D const char* name() { return __PRETTY_FUNCTION__; }", "*out = name<Tag<one>>()[*out];"},
  {"BracesChooseAConstructor", "struct B { int b; }; struct N; struct Tag { int v; __device__ constexpr Tag(B*) : v(1) {} __device__ constexpr Tag(void*) : v(2) {} }; template <class P> struct W { enum { v = Tag{P{}}.v }; }; extern __device__ N* head; D int unused() { return W<decltype(head)>::v; } struct N : B {};", "*out = W<N*>::v;"},
  {"AGenericLambdaAsks", "struct N; constexpr auto ask = [](auto* q) { if constexpr (requires { sizeof(*q); }) return 1; else return 2; }; D int unused(N* n) { return ask(n); } struct N { int a; };", "*out = ask((N*)out);", "-std=c++20 -default-device"},
  {"AFriendDefinesWhatABlockDeclares", "template <class T> struct W { friend __device__ int h(int x) { return x * 3; } }; D int unused() { return sizeof(W<int>); } D int use(int x) { __device__ int h(int); return h(x); }", "*out = use(*out);", "-rdc=true"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Slicer, SmallHeaders, ::testing::ValuesIn(kSmallHeaderCases), kByRuleName);

}  // namespace
}  // namespace whittle::testing
