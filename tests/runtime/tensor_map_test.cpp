#include <random>

#include "helpers.hpp"
#include "runtime/tensor_rules.hpp"

namespace whittle::testing {
namespace {

TEST(TensorRules, FillInTheStridesOfADenseTensor) {
  const TensorLayout layout = runtime::checked_layout({.shape = {64, 10, 3}, .box = {32, 8, 1}}, 256, 7680);
  EXPECT_EQ(layout.strides, (std::vector<uint64_t>{256, 2560}));
  EXPECT_EQ(layout.element_strides, (std::vector<uint32_t>{1, 1, 1}));
}

TEST(TensorRules, NameTheRuleThatIsBroken) {
  const std::vector<std::pair<TensorLayout, std::string>> cases{
      {{}, "shape has 0 dimensions"},
      {{.shape = {64, 0}, .box = {32, 8}}, "shape[1] is 0"},
      {{.shape = {64, 64}, .box = {32}}, "box has 1 values"},
      {{.shape = {64, 64}, .box = {32, 512}}, "box[1] is 512, and must be from 1 to 256"},
      {{.shape = {64, 64}, .box = {6, 8}}, "box[0] is 6 elements or 24 bytes, and must be a multiple of 16"},
      {{.shape = {63, 64}, .box = {32, 8}}, "strides[0] is 252 bytes, and must be a multiple of 16; pad the rows"},
      {{.shape = {64, 64}, .box = {32, 8}, .strides = {4, 256}}, "strides has 2 values, and needs 1"},
      {{.shape = {64, 64}, .box = {32, 8}, .element_strides = {1, 9}}, "element_strides[1] is 9"},
      {{.shape = {64, 64}, .box = {64, 8}, .swizzle = CU_TENSOR_MAP_SWIZZLE_128B}, "at most the swizzle's 128 bytes"},
      {{.shape = {64, 64}, .box = {8, 8}, .interleave = CU_TENSOR_MAP_INTERLEAVE_16B}, "at least 3 dimensions"},
      {{.shape = {8, 8, 8}, .box = {2, 8, 8}, .interleave = CU_TENSOR_MAP_INTERLEAVE_16B}, "a multiple of 16 bytes"},
      {{.shape = {8, 8, 8}, .box = {8, 8, 8}, .interleave = CU_TENSOR_MAP_INTERLEAVE_32B}, "the swizzle of 32 bytes"},
      {{.type = CU_TENSOR_MAP_DATA_TYPE_INT32,
        .shape = {64},
        .box = {4},
        .out_of_bounds = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA},
       "only a floating-point type"},
      {{.shape = {64, 65}, .box = {32, 8}}, "spans 16640 bytes, and its memory has only 16384"},
      {{.shape = {1UL << 32U, 1UL << 32U, 4}, .box = {32, 8, 1}}, "less than 2^40"}};
  for (const auto& [layout, rule] : cases)
    EXPECT_TRUE(fails_with(ErrorKind::usage, rule, [&given = layout] { runtime::checked_layout(given, 256, 16384); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "address must be a multiple of 16",
                         [] { runtime::checked_layout({.shape = {64}, .box = {4}}, 260, 1024); }));
  const TensorLayout large = runtime::checked_layout({.shape = {64, 64}, .box = {256, 256}}, 256, 16384);
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, "the box takes 262144 bytes", [&] { runtime::check_tile_fits(large, 233472); }));
}

TEST_F(Gpu, TheDriverTakesEveryLayoutThatTheRulesDo) {
  if (context().attribute(CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED) == 0) GTEST_SKIP() << "this GPU has no TMA";
  const DeviceMemory memory(context(), 64 << 20);
  std::mt19937 random(1);
  const auto pick = [&random](std::initializer_list<uint32_t> values) {
    return values.begin()[random() % values.size()];
  };
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    TensorLayout layout{.type = static_cast<CUtensorMapDataType>(random() % 13),
                        .interleave = static_cast<CUtensorMapInterleave>(pick({0, 0, 0, 1, 2})),
                        .swizzle = static_cast<CUtensorMapSwizzle>(random() % 4),
                        .out_of_bounds = static_cast<CUtensorMapFloatOOBfill>(pick({0, 0, 1}))};
    for (uint32_t rank = pick({1, 2, 3, 3, 4, 5}); rank > 0; --rank) {
      layout.shape.push_back(pick({1, 6, 8, 16, 64}));
      layout.box.push_back(pick({1, 2, 4, 8, 16, 32, 256}));
      layout.element_strides.push_back(pick({1, 1, 1, 2, 8}));
    }
    try {
      const TensorMap map(memory.slice(pick({0, 0, 8, 16}), 32 << 20), layout);
      ++accepted;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::usage)
          << "type " << layout.type << ", shape " << join(layout.shape, "x") << ", box " << join(layout.box, "x")
          << ", interleave " << layout.interleave;
    }
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace whittle::testing
