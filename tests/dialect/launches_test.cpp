#include "helpers.hpp"

namespace whittle::testing {
namespace {

constexpr std::string_view kBump = "template <class T, int N> __global__ void bump(T* data) { *data += N; }\n";

Image compile_program(std::string_view host_code, std::vector<std::string> kernels = {}) {
  Request request = ptx_request(concat(kBump, host_code));
  request.kernels = std::move(kernels);
  return private_compiler().compile(request);
}

std::string kernels_of(const Image& image) {
  std::vector<std::string> names;
  for (const KernelInfo& kernel : image.kernels()) names.push_back(kernel.name);
  std::ranges::sort(names);
  return join(names, " ");
}

TEST(Launches, InstantiateTheirKernelsThroughHostTemplates) {
  const Image image = compile_program(R"(
    #include <algorithm>
    #include <cstdio>
    #include <vector>
    template <class T> void run(T* data) { bump<T, 3><<<1, 32>>>(data); }
    template <class T> struct Runner { Runner() { bump<T, 4><<<1, 1>>>(nullptr); } };
    int main() {
      std::vector<short*> all(2);
      run((float*)nullptr);
      Runner<char> runner;
      std::for_each(all.begin(), all.end(), [](auto p) { run(p); });
      cudaFuncSetAttribute(bump<int, 5>, cudaFuncAttributeMaxDynamicSharedMemorySize, 0);
      std::printf("%zu\n", all.size());
    })");
  EXPECT_EQ(kernels_of(image), "bump<char, 4> bump<float, 3> bump<int, 5> bump<short, 3>");
  EXPECT_EQ(image.log(), "");
}

TEST(Launches, AreInstantiatedExplicitlyToo) {
  const Image image = compile_program(R"(
    template <class T> void run(T* data) { register int n = 1; bump<T, 1><<<n, 1>>>(data); }
    template <class T> struct Runner { void run(); };
    template <class T> void Runner<T>::run() { bump<T, 2><<<1, 1>>>(nullptr); }
    template void run<int>(int*);
    template struct Runner<long>;
    template <> void run(char* data) { bump<char, 3><<<1, 1>>>(data); }
    extern "C"__global__ void plain() {})");
  EXPECT_EQ(kernels_of(image), "bump<char, 3> bump<int, 1> bump<long, 2> plain");
}

TEST(Launches, CanPassADeviceLambda) {
  const Image image = compile_program(
      "template <class F> __global__ void apply(F f) { f(); }\n"
      "void run(int* p) { apply<<<1, 1>>>([=] __device__ { *p = 91; }); }");
  EXPECT_TRUE(has_constant(image, 91));
}

TEST(Launches, AreNotHeldUpByOtherHostCode) {
  const Image image = compile_program(R"(
    #include <string>
    int count();
    const std::string kName = "bump";
    const int kCount = count();
    struct Config { static const std::string kPath; };
    const std::string Config::kPath = "/";
    int scratch(int n) { int values[n]; asm volatile("pause"); return values[0]; }
    constexpr int (*kSteps[])(int) = {scratch};
    int main() { bump<int, 1><<<kSteps[count()](kCount), kName.size() + Config::kPath.size()>>>(nullptr); })");
  EXPECT_EQ(kernels_of(image), "bump<int, 1>");
  EXPECT_FALSE(contains(image.log(), "may be missing"));
}

TEST(Launches, ThatNvrtcCannotCompileGetAWarning) {
  const Image image = compile_program(
      "void good() { bump<int, 1><<<1, 1>>>(nullptr); }\n"
      "void bad(int n) { switch (n) { case 1 ... 3: bump<int, 2><<<1, 1>>>(nullptr); } }");
  EXPECT_EQ(kernels_of(image), "bump<int, 1>");
  EXPECT_TRUE(has_text(image.log(), "warning: instantiations of bump may be missing"));
  EXPECT_TRUE(has_text(image.log(), "source.cu(3)"));
}

TEST(Launches, OfAKernelThatDoesNotCompileAreAnError) {
  EXPECT_TRUE(fails_with(ErrorKind::compile, "source.cu(1): error",
                         [] { compile_program("struct S {};\nint main() { bump<S, 1><<<1, 1>>>(nullptr); }"); }));
}

TEST(Launches, DoNotCountWhereKernelsAreNamed) {
  EXPECT_EQ(kernels_of(compile_program("int main() { bump<int, 1><<<1, 1>>>(nullptr); }", {"bump<int, 2>"})),
            "bump<int, 2>");
}

}  // namespace
}  // namespace whittle::testing
