#include <sys/wait.h>
#include <unistd.h>

#include "helpers.hpp"
#include "runtime/argument_check.hpp"
#include "runtime/code_check.hpp"
#include "support/archive.hpp"
#include "toolkit/driver.hpp"

namespace whittle::testing {
namespace {

constexpr const char* kSource = R"(
namespace ns { __constant__ int gains[2] = {3, 4}; }
__device__ int total;
extern "C" __global__ void add(int amount) { total += amount * ns::gains[1]; }
template <class T> __global__ void fill(T* out, T value) { *out = value; }
template __global__ void fill(float*, float);
)";

TEST(ArgumentCheck, HoldsCountSizeAndKind) {
  const std::vector<Parameter> parameters{{"data", "float*", ParameterKind::pointer, 8},
                                          {"a", "float", ParameterKind::floating_point, 4}};
  const auto check = [&](auto... values) {
    const runtime::ArgumentValues checked("k", &parameters, std::vector{Argument::of(values)...});
  };
  float* pointer = nullptr;
  check(pointer, 1.0F);
  check(CUdeviceptr{}, 1.0F);
  check(nullptr, 1.0F);
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, "k(float* data, float a) takes 2 arguments, not 1", [&] { check(pointer); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "'float a' needs a 4-byte float, and got a 8-byte float",
                         [&] { check(pointer, 1.0); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "got a 4-byte integer", [&] { check(pointer, 1); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "'float* data' needs a pointer", [&] { check(size_t{8}, 1.0F); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "negative", [] { static_cast<void>(Dim3(-1)); }));
}

TEST(ArgumentCheck, AnIntegerPassesForAnotherSizeIfItsValueFits) {
  const auto pass = [](const std::string& type, size_t size, auto value) {
    const std::vector<Parameter> parameters{{"n", type, ParameterKind::integer, size}};
    const std::vector arguments{Argument::of(value)};
    runtime::ArgumentValues values("k", &parameters, arguments);
    EXPECT_EQ(values.bytes(), size);
    return std::string(static_cast<const char*>(*values.pointers()), size);
  };
  EXPECT_EQ(pass("unsigned long", 8, 1024), encode(uint64_t{1024}));
  EXPECT_EQ(pass("long", 8, -2), encode(int64_t{-2}));
  EXPECT_EQ(pass("long", 8, ~0U), encode(int64_t{0xffffffff}));
  EXPECT_EQ(pass("int", 4, size_t{7}), encode(7));
  EXPECT_EQ(pass("short", 2, -32768), encode(int16_t{-32768}));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "'unsigned long n' cannot hold -1", [&] { pass("unsigned long", 8, -1); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "cannot hold 2147483648", [&] { pass("int", 4, size_t{1} << 31U); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "cannot hold 2", [&] { pass("bool", 1, 2); }));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "cannot hold -1", [&] { pass("", 4, -1L); })) << "its sign is not known";
  EXPECT_TRUE(fails_with(ErrorKind::usage, "got a 8-byte float", [&] { pass("int", 4, 1.0); }));
}

TEST(CodeCheck, TellsTheTargetAndWhetherCodeIsLinked) {
  const Compiler compiler = private_compiler();
  for (const int number : compiler.toolkit().architectures) {
    const std::string arch = concat("sm_", number);
    const std::string cubin = compiler.compile({.source = kSource, .arch = arch}).code();
    EXPECT_EQ(runtime::target_of(cubin), arch);
    EXPECT_FALSE(runtime::is_relocatable(cubin));
  }
  EXPECT_EQ(runtime::target_of(compiler.compile(ptx_request(kSource)).code()), "sm_90");
  EXPECT_TRUE(runtime::is_relocatable(compiler.compile({.source = kSource, .options = {"-rdc=true"}}).code()));
}

TEST(CodeCheck, RefusesEveryTruncatedCubin) {
  const std::string cubin = private_compiler().compile({.source = kSource, .arch = "sm_90"}).code();
  EXPECT_EQ(runtime::check_code(cubin, "it"), runtime::CodeFormat::cubin);
  for (size_t size = 0; size < cubin.size(); size += 7) {
    ASSERT_TRUE(fails_with(ErrorKind::usage, "it is", [&] { runtime::check_code(cubin.substr(0, size), "it"); }))
        << size;
  }
  EXPECT_TRUE(
      fails_with(ErrorKind::usage, "for the host", [] { runtime::check_code(read_file("/proc/self/exe"), "it"); }));
}

TEST_F(Gpu, AModuleListsItsKernelsAndGivesItsGlobals) {
  const Image image = default_compiler().compile({.source = kSource});
  const Module module = context().load(image);
  EXPECT_EQ(module.handle(), context().load(image).handle());
  ASSERT_EQ(module.kernels().size(), 2);
  EXPECT_GT(module.kernel("fill<float>").attributes().registers, 0);
  module.global("ns::gains").upload(std::vector{0, 10});
  Stream(context()).launch(module.kernel("add"), {}, 5);
  EXPECT_EQ(module.global("total").download<int>()[0], 50);
  EXPECT_TRUE(fails_with(ErrorKind::usage, "did you mean 'add'", [&] { module.kernel("ad"); }));
  const auto modules = context().modules();
  EXPECT_EQ(std::ranges::count(modules, module.handle(), &LoadedModule::handle), 1);
  EXPECT_EQ(Module::borrow(module.handle(), context()).kernel("fill<float>").signature(), "fill<float>(float*, float)");
  EXPECT_EQ(Kernel::borrow(module.kernel("add").handle(), context()).module().handle(), module.handle());
}

TEST_F(Gpu, PtxCubinAndFatbinFilesLoad) {
  const ScratchFolder folder;
  std::vector<std::string> files{
      write_file(folder / "k.cubin", default_compiler().compile({.source = kSource}).code()),
      write_file(folder / "k.ptx", default_compiler().compile({.source = kSource, .emit = Emit::ptx}).code())};
  if (run_process({"nvcc", "-fatbin", "-arch=" + context().arch(), write_file(folder / "k.cu", kSource), "-o",
                   folder / "k.fatbin"})
          .status == 0) {
    files.push_back(folder / "k.fatbin");
  }
  for (const std::string& file : files) {
    const Kernel fill = context().load_file(file).kernel("fill<float>");
    const DeviceMemory out(context(), sizeof(float));
    Stream(context()).launch(fill, {}, out, 2.5F);
    EXPECT_EQ(out.download<float>()[0], 2.5F) << file;
    EXPECT_TRUE(fails_with(ErrorKind::usage, "4-byte float", [&] { Stream(context()).launch(fill, {}, out, 2); }))
        << file;
  }
}

TEST_F(Gpu, PtxNewerThanTheDriverNamesBothVersions) {
  EXPECT_TRUE(fails_with(ErrorKind::driver, "version 99.9",
                         [] { context().load_code(".version 99.9\n.target sm_75\n.address_size 64\n"); }));
}

TEST_F(Gpu, ACubinForAnotherGpuNamesBothTargets) {
  const std::string other = context().arch().starts_with("sm_8") ? "sm_90" : "sm_80";
  const Image image = default_compiler().compile({.source = kSource, .arch = other});
  EXPECT_TRUE(fails_with(ErrorKind::driver, concat("the code is for ", other, ", the GPU is ", context().arch()),
                         [&] { context().load(image); }));
  EXPECT_FALSE(fails_with(ErrorKind::driver, "relocatable", [&] { context().load(image); }));
}

TEST_F(Gpu, HandlesOfAnotherOrADestroyedContextAreRefused) {
  const toolkit::Driver& driver = toolkit::Driver::get();
  const Image image = default_compiler().compile({.source = kSource});
  CUcontext raw = nullptr;
  driver.create_context(&raw, 0, 0);
  const Context first = Context::borrow(raw);
  const Kernel kernel = first.load(image).kernel("add");
  const Stream stream(first);
  EXPECT_NE(kernel.handle(), context().load(image).kernel("add").handle());
  EXPECT_TRUE(fails_with(ErrorKind::usage, "another context", [&] { Stream(context()).launch(kernel, {}, 1); }));
  driver.cuCtxDestroy(raw);

  driver.create_context(&raw, 0, 0);  // Often at the same address.
  const Context second = Context::borrow(raw);
  EXPECT_NE(first.id(), second.id());
  EXPECT_TRUE(fails_with(ErrorKind::driver, "destroyed or reset", [&] { stream.launch(kernel, {}, 1); }));
  Stream(second).launch(second.load(image).kernel("add"), {}, 1);
  EXPECT_EQ(second.load(image).global("total").download<int>()[0], 4);
  driver.cuCtxDestroy(raw);
}

TEST_F(Gpu, AResetPrimaryContextGetsItsModulesAnew) {
  const Image image = default_compiler().compile({.source = kSource});
  const Context before = context();
  const Kernel stale = before.load(image).kernel("add");
  const toolkit::SharedLibrary library("libcuda.so.1", "");
  ASSERT_EQ(library.require<CUresult(CUdevice)>("cuDevicePrimaryCtxReset_v2")(0), CUDA_SUCCESS);
  EXPECT_NE(context().id(), before.id());
  EXPECT_TRUE(fails_with(ErrorKind::driver, "destroyed or reset", [&] { stale.attributes(); }));
  Stream(context()).launch(context().load(image).kernel("add"), {}, 2);
  EXPECT_EQ(context().load(image).global("total").download<int>()[0], 8);
}

TEST_F(Gpu, AMissingDriverFunctionIsAnErrorNotANullCall) {
  const toolkit::DriverFunction<CUresult()> missing(toolkit::SharedLibrary("libcuda.so.1", ""), "cuFromTheFuture");
  EXPECT_TRUE(fails_with(ErrorKind::environment, "has no cuFromTheFuture", [&] { missing(); }));
}

// These run in a process of their own, in which nothing has touched the driver.
class GpuDeathTest : public Gpu {
 protected:
  GpuDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  void SetUp() override {
    if (whittle_cli({"run", "-e", ";"}).status == 3) GTEST_SKIP() << "this machine has no GPU";
  }
};

[[noreturn]] void fork_after_compiling() {
  const Image image = private_compiler().compile({.source = kSource});
  if (::fork() == 0) ::_exit(has_gpu() && Context::primary().load(image).kernels().size() == 2 ? 0 : 1);
  int status = 1;
  ::wait(&status);
  ::_exit(status == 0 ? 0 : 1);
}

[[noreturn]] void exit_with_static_handles() {
  static std::vector<std::shared_ptr<void>> outlives_the_driver;
  outlives_the_driver = {std::make_shared<Stream>(Context::primary()),
                         std::make_shared<DeviceMemory>(Context::primary(), 8),
                         std::make_shared<Kernel>(jit(kSource, "add")), std::make_shared<Event>(Context::primary())};
  std::exit(0);
}

TEST_F(GpuDeathTest, CompilingLeavesTheDriverFitForAFork) {
  EXPECT_EXIT(fork_after_compiling(), ::testing::ExitedWithCode(0), "");
}

TEST_F(GpuDeathTest, HandlesInStaticObjectsSurviveExit) {
  EXPECT_EXIT(exit_with_static_handles(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace whittle::testing
