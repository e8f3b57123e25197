#include <filesystem>

#include "helpers.hpp"
#include "runtime/code_check.hpp"
#include "toolkit/installation.hpp"

// These need NVRTC 13.3 or later. `tools/dev releases` runs them with the newest.

namespace whittle::testing {
namespace {

constexpr const char* kTileKernel =
    "#include \"cuda_tile.h\"\nextern \"C\" __tile_global__ void tiled(float* p) { *p = 3.0f; }\n";

Request tile_request(std::string source, Emit emit = Emit::cubin) {
  return {.source = std::move(source), .arch = "sm_90", .emit = emit, .options = {"--enable-tile", "-std=c++20"}};
}

class NewestNvrtc : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!nvrtc_is_at_least(13, 3)) GTEST_SKIP() << "this NVRTC is older than 13.3";
  }

  ScratchFolder folder;
};

TEST(OlderNvrtc, SaysWhichReleaseIsNeeded) {
  if (nvrtc_is_at_least(13, 3)) GTEST_SKIP() << "this NVRTC is 13.3 or later";
  const ScratchFolder folder;
  Request request = tile_request(kTileKernel, Emit::tileir);
  EXPECT_TRUE(fails_with(ErrorKind::environment, "13.3", [&] { private_compiler().compile(request); }));
  request.options = {"--use-bundled-headers=" + folder / "headers"};
  EXPECT_TRUE(fails_with(ErrorKind::usage, "13.3", [&] { private_compiler().compile(request); }));
}

TEST_F(NewestNvrtc, ATileKernelBecomesTileIrAndIsCached) {
  const CompilerOptions options{.cache = {.folder = folder / "cache"}};
  const Image image = Compiler(options).compile(tile_request(kTileKernel));
  EXPECT_EQ(image.emit(), Emit::tileir);
  EXPECT_TRUE(has_text(image.code(), "tiled"));
  const Image again = Compiler(options).compile(tile_request(kTileKernel));
  EXPECT_EQ(again.report().cache, CacheOutcome::disk);
  EXPECT_TRUE(again.emit() == Emit::tileir && again.code() == image.code());

  EXPECT_EQ(runtime::check_code(image.code(), "it"), runtime::CodeFormat::tile_ir);
  for (size_t size = runtime::kTileIrMagic.size(); size < image.code().size(); ++size)
    ASSERT_TRUE(
        fails_with(ErrorKind::usage, "cut short", [&] { runtime::check_code(image.code().substr(0, size), "it"); }));
}

TEST_F(NewestNvrtc, NoKernelVanishesUnnoticed) {
  const Compiler compiler = private_compiler();
  Request both = tile_request(kTileKernel + storing("1"));
  EXPECT_TRUE(has_text(compiler.compile(both).log(), "Tile kernels are not in the image"));
  for (const auto& [kernel, emit] : {std::pair{"tiled", Emit::tileir}, {"probe", Emit::cubin}}) {
    both.kernels = {kernel};
    EXPECT_EQ(compiler.compile(both).emit(), emit);
    EXPECT_EQ(compiler.compile(both).log(), "");
  }
  const auto refuses = [&](const Request& request, const char* cause) {
    return fails_with(ErrorKind::usage, cause, [&] { compiler.compile(request); });
  };
  both.kernels = {"tiled", "probe"};
  EXPECT_TRUE(refuses(both, "apart"));
  EXPECT_TRUE(refuses(tile_request(kTileKernel, Emit::ptx), "emit tileir"));
  EXPECT_TRUE(refuses(tile_request(storing("1"), Emit::tileir), "no Tile kernel"));
  EXPECT_TRUE(has_text(compiler.compile(tile_request(kTileKernel + storing("1"), Emit::tileir)).log(), "emit a cubin"));
}

TEST_F(NewestNvrtc, BundledHeadersAreSearchedWhereTheirOptionStands) {
  write_file(folder / "mine/cuda_fp16.h", "struct __half { char bytes[1234]; };\n");
  Request request = ptx_request(storing("sizeof(__half) + 1000", "#include <cuda_fp16.h>"));
  request.options = {"-I" + folder / "mine", "--use-bundled-headers=" + folder / "bundled"};
  EXPECT_TRUE(has_constant(private_compiler().compile(request), 2234));
  std::ranges::reverse(request.options);
  EXPECT_TRUE(has_constant(private_compiler().compile(request), 1002));
  EXPECT_TRUE(slices_like_stock(request));
}

TEST_F(NewestNvrtc, BundledHeadersServeWhereThereAreNoOthers) {
  const toolkit::Installation real = toolkit::find_installation({});
  std::filesystem::create_directories(folder / "lib");
  const std::string library = path_in(folder / "lib", name_of(real.library));
  std::filesystem::copy_file(real.library, library);  // A link would lead back to the real headers.
  std::filesystem::create_symlink(real.builtins, path_in(folder / "lib", name_of(real.builtins)));
  const std::vector<std::string> variables{"WHITTLE_NVRTC=" + library, "WHITTLE_CACHE_DIR=" + folder / "cache"};
  const Finished done =
      whittle_cli({"compile", source_path("kernels/block_sum.cu"), "--verify", "-o", "/dev/null"}, variables);
  EXPECT_TRUE(has_text(done.errors, "from sliced headers equal"));
  EXPECT_TRUE(has_text(after(whittle_cli({"doctor"}, variables).output, "ok       CCCL headers"), folder / "cache"));
}

TEST_F(Gpu, TileIrLoadsOrNamesTheDriver) {
  if (!nvrtc_is_at_least(13, 3)) GTEST_SKIP() << "this NVRTC is older than 13.3";
  try {
    const Kernel kernel = context().load(private_compiler().compile(tile_request(kTileKernel))).kernel("tiled");
    const DeviceMemory out(context(), sizeof(float));
    const Stream stream(context());
    stream.launch(kernel, {}, out);
    stream.synchronize();
    float value = 0;
    out.download(&value, sizeof value);
    EXPECT_EQ(value, 3.0F);
  } catch (const Error& error) {
    EXPECT_TRUE(has_text(error.what(), "Tile IR, which needs a driver"));
  }
}

}  // namespace
}  // namespace whittle::testing
