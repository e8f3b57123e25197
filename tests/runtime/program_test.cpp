#include <future>

#include "helpers.hpp"
#include "image/image_data.hpp"

namespace whittle::testing {
namespace {

constexpr const char* kProgramSource = R"(
__device__ int total = 1;
namespace ns { static __device__ int calls; }
__constant__ int gain = 2;
__managed__ int managed;
constexpr int kStep = 3;
__device__ __noinline__ int twice(int x) { return 2 * x; }
__device__ int (*operation)(int) = twice;
__global__ void alone(int* out) { __shared__ int s; s = kStep; printf(""); *out = s + twice(*out); }
__global__ void add(int amount) { total += amount * gain; ++ns::calls; ++managed; }
__global__ void read(int* out) { out[0] = total; out[1] = ns::calls; out[2] = managed; }
template <int N> __global__ void add_fixed() { total += N * gain; ++ns::calls; ++managed; }
template <int N> __global__ void apply() { total = operation(total) + N; }
template <class T> __device__ T slot;
template <class T, int N> __global__ void bump(T* out) { *out = slot<T> += N; }
template <class T> __global__ void broken(T* p) { p->missing(); }
)";

std::string shared_by(const Image& image) {
  std::vector<std::string> names;
  for (const detail::UsedVariable& variable : image.data()->shared_state.variables)
    names.push_back(contains(variable.symbol, "calls") ? "calls" : variable.symbol);
  std::ranges::sort(names);
  return join(names, " ") + (image.data()->shared_state.points_to_code ? " and code" : "");
}

TEST(Program, CompilesOnlyWhatIsAskedForAndWhatAnEditChanged) {
  const Compiler compiler = private_compiler();
  const std::vector<std::string> names{"alone", "add", "add_fixed<4>"};
  std::string source = kProgramSource;
  const Program program({.source = source, .arch = "sm_90"}, compiler);
  for (const Image& image : program.images(names)) {
    EXPECT_EQ(image.kernels().size(), 1);
    EXPECT_EQ(image.report().site, Site::worker);
  }
  EXPECT_EQ(program.image("add").report().cache_key, CacheKey::source);
  EXPECT_TRUE(fails_with(ErrorKind::compile, "class type", [&] { program.image("broken<int>"); }));
  EXPECT_TRUE(fails_with(ErrorKind::compile, "absent", [&] { program.images({"add", "absent"}); }));

  source.replace(source.find("amount * gain"), 0, "1 + ");
  std::vector<CacheKey> keys;
  for (const Image& image : Program({.source = source, .arch = "sm_90"}, compiler).images(names))
    keys.push_back(image.report().cache_key);
  EXPECT_EQ(keys, (std::vector{CacheKey::slice, CacheKey::none, CacheKey::slice}));
}

TEST(Program, KeepsTheTextThatItsFileHadAtFirst) {
  const ScratchFolder folder;
  const Program program({.file = write_file(folder / "k.cu", storing("1234")), .arch = "sm_90", .emit = Emit::ptx});
  write_file(folder / "k.cu", storing("4321"));
  EXPECT_TRUE(has_constant(program.image("probe"), 1234));
  EXPECT_TRUE(fails_with(ErrorKind::usage, "absent.cu", [&] { Program({.file = folder / "absent.cu"}); }));
}

TEST(Program, KnowsWhichVariablesEachKernelUses) {
  const Program program({.source = kProgramSource, .arch = "sm_90"}, private_compiler());
  EXPECT_EQ(shared_by(program.image("alone")), "");
  EXPECT_EQ(shared_by(program.image("read")), "calls managed total");
  EXPECT_EQ(shared_by(program.image("add_fixed<1>")), "calls gain managed total");
  EXPECT_EQ(shared_by(program.image("apply<1>")), "operation total and code");
}

std::vector<int> read_totals(const Program& program, const Context& context) {
  const DeviceMemory out(context, std::vector<int>(3));
  Stream(context).launch(program.kernel("read", context), {}, out);
  return out.download<int>();
}

TEST_F(Gpu, AProgramsKernelsShareItsVariables) {
  const Program program({.source = kProgramSource});
  const Stream stream(context());
  const std::vector<Kernel> kernels = program.kernels({"alone", "add"}, context());
  EXPECT_NE(kernels[0].module().handle(), kernels[1].module().handle());
  EXPECT_EQ(program.kernel("add", context()).handle(), kernels[1].handle());
  program.global("gain", context()).upload(std::vector{10});
  stream.launch(kernels[1], {}, 5);
  stream.synchronize();
  EXPECT_EQ(read_totals(program, context()), (std::vector{51, 1, 1}));
  EXPECT_EQ(read_totals(Program({.source = kProgramSource}), context()), (std::vector{1, 0, 0}));
}

TEST_F(Gpu, ALaterInstantiationSharesThemToo) {
  const Program program({.source = kProgramSource});
  const Stream stream(context());
  stream.launch(program.kernel("add", context()), {}, 5);
  const Kernel later = program.kernel("add_fixed<100>", context());
  stream.launch(later, {});
  stream.synchronize();
  program.global("gain", context()).upload(std::vector{10});
  stream.launch(later, {});
  stream.launch(later.typed<>(), {});
  stream.synchronize();
  EXPECT_EQ(read_totals(program, context()), (std::vector{2211, 4, 4}));
  EXPECT_EQ(program.global("total", context()).download<int>()[0], 2211);

  const DeviceMemory out(context(), std::vector<int>(1));
  for (const char* name : {"bump<int, 1>", "bump<int, 20>"}) stream.launch(program.kernel(name, context()), {}, out);
  stream.synchronize();
  EXPECT_EQ(out.download<int>()[0], 21);
}

TEST_F(Gpu, AnInstantiationThatCallsThroughAPointerMustBeNamedEarly) {
  const Program late({.source = kProgramSource});
  late.kernel("add", context());
  EXPECT_TRUE(fails_with(ErrorKind::usage, "Request::kernels", [&] { late.kernel("apply<1>", context()); }));
  const Program early({.source = kProgramSource, .kernels = {"apply<1>"}});
  early.kernel("add", context());
  const Stream stream(context());
  stream.launch(early.kernel("apply<1>", context()), {});
  stream.synchronize();
  EXPECT_EQ(read_totals(early, context())[0], 3);
}

TEST_F(Gpu, ThreadsMayAskAProgramForKernelsAtOnce) {
  const Program program({.source = kProgramSource});
  std::vector<std::future<Kernel>> kernels;
  for (int i = 0; i < 8; ++i) {
    const auto ask = [&program, i] { return program.kernel(concat("add_fixed<", i / 2, ">"), context()); };
    kernels.push_back(std::async(std::launch::async, ask));
  }
  const Stream stream(context());
  for (std::future<Kernel>& kernel : kernels) stream.launch(kernel.get(), {});
  stream.synchronize();
  EXPECT_EQ(read_totals(program, context()), (std::vector{25, 8, 8}));
}

TEST_F(Gpu, JitTakesATargetDefinesHeadersAndOptions) {
  const DeviceMemory out(context(), std::vector<int>(1));
  const Stream stream(context());
  const JitOptions options{
      .arch = "compute_75", .headers = {{"h.h", "#define A 1000"}}, .defines = {"B=200"}, .options = {"-DC=30"}};
  stream.launch(jit(storing("A + B + C + __CUDA_ARCH__", "#include \"h.h\""), "probe", options), {}, out);
  stream.synchronize();
  EXPECT_EQ(out.download<int>()[0], 1980);
}

}  // namespace
}  // namespace whittle::testing
