#include <pthread.h>
#include <sys/resource.h>

#include <clocale>
#include <filesystem>

#include "compiler/plan_runner.hpp"
#include "helpers.hpp"
#include "toolkit/isolation.hpp"

namespace whittle::testing {
namespace {

namespace fs = std::filesystem;

/// The installed NVRTC, laid out anew as another package manager would.
class Layout : public ::testing::Test {
 protected:
  /// By copy or hard link, since the headers are sought beside the real file.
  std::string place_library(const std::string& libraries) const {
    fs::create_directories(folder / libraries);
    for (const std::string& file : {real.library, real.builtins}) {
      const std::string target =
          path_in(folder / libraries, concat(before(name_of(file), ".so."), ".so.", version_of(file)));
      std::error_code crosses_devices;
      fs::create_hard_link(fs::canonical(file), target, crosses_devices);
      if (crosses_devices) fs::copy_file(file, target);
    }
    return path_in(folder / libraries, concat("libnvrtc.so.", version_of(real.library)));
  }

  std::string version_of(const std::string& file) const {
    return file == real.library ? concat(nvrtc.major) : concat(nvrtc.major, ".", nvrtc.minor);
  }

  static Finished doctor(const std::string& variable) {
    return whittle_cli(
        {"doctor"},
        {variable, "CUDA_HOME=", "CUDA_PATH=", "LD_LIBRARY_PATH=", "WHITTLE_NVRTC=", "CONDA_PREFIX=", "VIRTUAL_ENV="});
  }

  ScratchFolder folder;
  toolkit::Installation real = toolkit::find_installation({});
  toolkit::NvrtcRelease nvrtc = toolkit::Nvrtc::load(real).release();
};

TEST_F(Layout, PipPackagesOfCuda12AndTheirBuiltinsAreFound) {
  const std::string packages = "env/lib/python3.11/site-packages/nvidia";
  const std::string library = place_library(packages + "/cuda_nvrtc/lib");
  write_file(folder / packages + "/cuda_runtime/include/cuda_runtime.h", "");
  write_file(folder / packages + "/cuda_cccl/include/nv/target", "");
  EXPECT_EQ(toolkit::find_installation(library).include_dirs,
            (std::vector{folder / packages + "/cuda_runtime/include", folder / packages + "/cuda_cccl/include"}));
  const Finished run = doctor("VIRTUAL_ENV=" + folder / "env");
  EXPECT_TRUE(has_text(run.output, library));
  EXPECT_TRUE(has_text(run.output, "works"));
}

TEST_F(Layout, CondaKeepsHeadersUnderTargetsAndCuda13KeepsCubUnderCccl) {
  const std::string library = place_library("env/targets/x86_64-linux/lib");
  const std::string include = folder / "env/targets/x86_64-linux/include";
  write_file(include + "/cuda_runtime.h", "");
  write_file(include + "/cccl/cuda/std/atomic", "");
  EXPECT_EQ(toolkit::find_installation(library).include_dirs, (std::vector{include, include + "/cccl"}));
  EXPECT_TRUE(has_text(doctor("CONDA_PREFIX=" + folder / "env").output, library));
}

TEST_F(Layout, WithoutHeadersIncludeFreeKernelsCompileAndOthersNameThePackage) {
  const std::vector<std::string> variables{"WHITTLE_NVRTC=" + place_library("runtime/lib"),
                                           "WHITTLE_HOST_COMPILER=none"};
  const std::vector<std::string> command{"compile", "-", "--emit=ptx"};
  EXPECT_EQ(whittle_cli(command, variables, storing("1")).status, 0);
  EXPECT_TRUE(
      has_text(whittle_cli(command, variables, storing("1", "#include <cuda_fp16.h>")).errors, "nvidia-cuda-runtime"));
}

TEST_F(Layout, ACopyHasTheSameIdentityAndAnotherBuildDoesNot) {
  const std::string library = place_library("copy/lib");
  EXPECT_EQ(toolkit::find_installation(library).identity, real.identity);
  fs::remove(library);
  fs::copy_file(real.library, library);
  fs::permissions(library, fs::perms::owner_all);
  fs::resize_file(library, fs::file_size(library) + 1);
  EXPECT_NE(toolkit::find_installation(library).identity, real.identity);
}

TEST(Toolkit, TheSystemsIncludeFolderIsSearchedOnlyInNvccsDialect) {
  Request request = ptx_request(storing("ELFMAG0", "#include <elf.h>"));
  EXPECT_TRUE(has_constant(private_compiler().compile(request), 127));
  request.strict = true;
  EXPECT_TRUE(fails_with(ErrorKind::compile, "elf.h", [&] { private_compiler().compile(request); }));
}

TEST(Toolkit, ADiskHitLoadsNoNvrtc) {
  const std::vector<std::string> command{"compile", source_path("kernels/sort.cu"), "--arch=sm_90", "-o", "/dev/null"};
  EXPECT_TRUE(has_text(whittle_cli(command, {"LD_DEBUG=files"}).errors, "libnvrtc"));
  const std::string loaded = whittle_cli(command, {"LD_DEBUG=files"}).errors;
  EXPECT_FALSE(has_text(loaded, "libnvrtc"));
  EXPECT_FALSE(has_text(loaded, "libcuda"));
}

TEST(Toolkit, AnOptionMayUseFilesUnlessItIsKnownNotTo) {
  for (const char* option : {"--ptxas-options=--apply-controls=f", "--ptxas-options=-v,-o", "-Xnvvm=-x",
                             "--new-option=f", "--pch", "-Xcudafe=--diag_suppress=1 --preinclude=f", "@f"})
    EXPECT_TRUE(toolkit::may_use_files(option)) << option;
  for (const char* option :
       {"--new-flag", "--ptxas-options=--maxntid=32,1,1", "-opt-info=inline", "-Xcudafe=--diag_suppress=1,2"})
    EXPECT_FALSE(toolkit::may_use_files(option)) << option;
  for (const char* option : {"--split-compile=2", "--fno-signed-zeros", "--ffinite-math-only"})
    EXPECT_TRUE(toolkit::concerns_only_code(option)) << option;
}

TEST(Toolkit, KnowsWhichOptionsOutlastTheirCompile) {
  EXPECT_EQ(toolkit::lasting_options({"-arch=sm_90", "-Iinclude", "-D", "G", "-DN=1", "--pre-include=h", "-std",
                                      "c++20", "-lineinfo", "-Xcudafe=-E", "--ptxas-options=-v", "--time=/dev/null"}),
            "");
  EXPECT_EQ(toolkit::lasting_options({"-G", "-ftz=true", "--Ofast-compile", "max", "-rdc=true", "--new-flag"}),
            "-G --Ofast-compile max --new-flag ");
}

TEST(Toolkit, TheOptimizersRemarksEndWithTheCompileThatAskedForThem) {
  Request request = ptx_request(storing("f(1)", "__device__ int f(int x) { return x; }"));
  request.options = {"-opt-info=inline"};
  EXPECT_TRUE(has_text(private_compiler().compile(request).log(), "inlined into"));
  request.options.clear();
  EXPECT_EQ(private_compiler().compile(request).log(), "");
}

TEST(Toolkit, ALimitOnTheSizeOfFilesCostsOnlySpeed) {
  const ScratchFolder folder;
  const std::string source = write_file(folder / "k.cu", storing("sizeof(__half) + 1232", "#include <cuda_fp16.h>"));
  for (const char* blocks : {"100", "4"}) {
    const Finished done = run_process({"bash", "-c", R"(ulimit -f "$0" && "$1" compile "$2" --emit ptx | grep -c 1234)",
                                       blocks, program_path("whittle"), source},
                                      {"WHITTLE_CACHE_DIR=" + folder / blocks});
    EXPECT_EQ(done.output, "1\n") << done.errors;
  }
}

TEST(Toolkit, ASuffixIsPartOfTheTarget) {
  EXPECT_TRUE(has_text(private_compiler().compile({.source = storing("1"), .arch = "sm_90a", .emit = Emit::ptx}).code(),
                       ".target sm_90a"));
  EXPECT_EQ(toolkit::Target::parse("compute_100f").name(), "compute_100f");
  EXPECT_TRUE(fails_with(ErrorKind::usage, "like sm_90", [] { toolkit::Target::parse("sm_9x"); }));
}

TEST(Toolkit, AGpuNewerThanNvrtcGetsTheBestPtx) {
  const toolkit::Installation installation = toolkit::find_installation({});
  const toolkit::NvrtcRelease& nvrtc = toolkit::Nvrtc::load(installation).release();
  compiler::Job job({.source = storing("7")}, installation);
  job.input.target.number = 990;
  cache::Cache cache({.use_disk = false, .shared = "none"});
  Timeline timeline;
  headers::CompileContext context{installation, cache, timeline, {}, false};
  const detail::ImageData image = compiler::plan_and_compile(job, context).image;
  EXPECT_EQ(image.arch, concat("compute_", nvrtc.architectures.back()));
  EXPECT_EQ(image.emit, Emit::ptx);
  EXPECT_EQ(image.fallback_reason, "");
}

TEST(Toolkit, ACompileFitsASmallStackAndLeavesTheStackLimit) {
  rlimit before{};
  rlimit after{};
  ::getrlimit(RLIMIT_STACK, &before);
  pthread_attr_t small;
  ::pthread_attr_init(&small);
  ::pthread_attr_setstacksize(&small, 256 << 10);
  const auto compile_deep = [](void* /*unused*/) -> void* {
    const char* recursion =
        "template <int N> __device__ int depth() { if constexpr (N == 0) return 0; else return depth<N - 1>() + 1; }";
    EXPECT_TRUE(has_constant(private_compiler().compile(ptx_request(
                                 storing(join(std::vector<std::string>(5000, "depth<150>()"), "+"), recursion))),
                             750000));
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(::pthread_create(&thread, &small, compile_deep, nullptr), 0);
  ::pthread_join(thread, nullptr);
  ::getrlimit(RLIMIT_STACK, &after);
  EXPECT_EQ(after.rlim_cur, before.rlim_cur);
}

TEST(Toolkit, TheLocaleSurvivesACompileThatChangesIt) {
  ASSERT_NE(std::setlocale(LC_ALL, "C.UTF-8"), nullptr);
  toolkit::run_isolated([] { EXPECT_NE(std::setlocale(LC_ALL, "C"), nullptr); });
  EXPECT_STREQ(std::setlocale(LC_ALL, nullptr), "C.UTF-8");
}

}  // namespace
}  // namespace whittle::testing
