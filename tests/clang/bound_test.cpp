#include "helpers.hpp"
#include "shapes.cu.hpp"

namespace whittle::testing {
namespace {

template <class... Arguments>
constexpr bool kFillTakes =
    requires(Stream stream, Arguments... arguments) { shapes::geo::fill(stream, {}, arguments...); };

TEST(Bound, AWrongArgumentDoesNotCompile) {
  EXPECT_TRUE((kFillTakes<geo::Span, int*>));
  EXPECT_FALSE((kFillTakes<geo::Span, float*>));
  EXPECT_FALSE((kFillTakes<int, int*>));
  EXPECT_FALSE((kFillTakes<geo::Span>));
}

TEST(Bound, ListsPlainKernelsAndLaunchedInstantiations) {
  EXPECT_EQ(
      join(shapes::whittle_source().request().kernels, "; "),
      "bump; read_counter; static_cast<void (*)(int*)>(&set); static_cast<void (*)(float*, unsigned char)>(&set); "
      "inspect; geo::fill; total<float, 2, (Mode)7>; add_all<char, unsigned int>");
  EXPECT_EQ(shapes::whittle_source().compile("sm_90", private_compiler()).kernels().size(), 8);
}

TEST(Bound, CarriesItsIncludesButNeitherHostCodeNorPaths) {
  const Request& request = shapes::whittle_source().request();
  std::string all = request.file + request.source;
  for (const auto& [name, text] : request.headers) all += name + text;
  EXPECT_TRUE(has_text(all, "__mul24"));
  EXPECT_FALSE(contains(all, "987654"));
  EXPECT_FALSE(contains(all, "launch_total<float>"));
  EXPECT_FALSE(contains(all, "tests/clang"));
}

using GpuBound = Gpu;

TEST_F(GpuBound, KernelsShareTheirGlobals) {
  const Stream stream(context());
  const DeviceMemory out(context(), sizeof(int));
  shapes::bump(stream, {});
  shapes::bump(stream, {}, 2);
  shapes::read_counter(stream, {}, out.as<int>());
  EXPECT_EQ(out.download<int>()[0], 7);
  EXPECT_EQ(shapes::whittle_source().module(context()).global("counter").download<int>()[0], 7);
}

TEST_F(GpuBound, OverloadsAndStructsArrive) {
  const Stream stream(context());
  const DeviceMemory out(context(), 4 * sizeof(int));
  shapes::set(stream, {}, out.as<int>());
  EXPECT_EQ(out.download<int>()[0], 42);
  shapes::set(stream, {}, out.as<float>(), 1);
  EXPECT_EQ(out.download<float>()[0], 0.5);
  shapes::geo::fill(stream, {}, geo::Span{1, 3}, out.as<int>());
  EXPECT_EQ(out.download<int>()[3], 4);

  shapes::Node node{};
  node.tagged[2].weight = 1000;
  node.flag = 5;
  node.whole = 20;
  node.color.w = 300;
  shapes::inspect(stream, {}, node, {'x', 4000}, __half(0.25F), out.as<double>());
  EXPECT_EQ(out.download<double>()[0], 5323.75);
}

TEST_F(GpuBound, TemplatesInstantiateAtRunTime) {
  const Stream stream(context());
  const DeviceMemory out(context(), sizeof(double));
  shapes::total<float, 2, shapes::Mode::doubled>(stream, {}, {{1, 2}, 0.5}, out.as<double>());
  EXPECT_EQ(out.download<double>()[0], 6.5);
  shapes::total(stream, {}, shapes::Vec<int>{{1, 2, 3}, 10}, out.as<int>());
  EXPECT_EQ(out.download<int>()[0], 16);
  shapes::add_all(stream, {}, out.as<int>(), 1.5, short{2}, shapes::Mode::doubled);
  EXPECT_EQ(out.download<int>()[0], 10);
}

}  // namespace
}  // namespace whittle::testing
