#include <csignal>
#include <filesystem>

#include "image/image_data.hpp"
#include "servers.hpp"
#include "toolkit/installation.hpp"

namespace whittle::testing {
namespace {

TEST(Client, SendsItsHeadersAlongAndNeedsNoNvrtc) {
  const Server server;
  const ScratchFolder folder;
  write_file(folder / "src/config.h", "#define A 1000 // caf\xe9\r\n");
  write_file(folder / "include/lib/config.h", "#pragma once\nstruct Once {};\n#define B 200\n");
  write_file(folder / "include/lib/lib.h",
             "#include \"config.h\"\n#include \"../lib/config.h\"\n#include <cuda_fp16.h>\n");
  write_file(folder / "include/chosen.h", "#define C 30\n");
  write_file(folder / "first.h", "\xEF\xBB\xBF#define D 4\n");
  const Request request{
      .file = write_file(
          folder / "src/k.cu",
          "#include \"config.h\"\n#include <lib/lib.h>\n#include <lib/config.h>\n#include WHICH\n"
          "#if __has_include(<chosen.h>)\n__device__ int table;\n"
          "template <class T> __global__ void k(T* out, __half) { int unused; *out = A + B + C + D; }\n#endif\n"),
      .kernels = {"k<int>"},
      .names = {"&table"},
      .arch = "sm_90",
      .emit = Emit::ptx,
      .include_dirs = {folder / "include"},
      .defines = {"WHICH=<chosen.h>"},
      .options = {"-include", folder / "first.h"}};
  const Image remote = server.client().compile(request);
  const Image local = private_compiler().compile(request);
  EXPECT_TRUE(has_constant(remote, 1234));
  EXPECT_EQ(remote.code(), local.code());
  EXPECT_EQ(remote.log(), local.log());
  EXPECT_EQ(remote.symbol("&table"), "table");
  EXPECT_EQ(remote.kernels()[0].parameters[0].kind, ParameterKind::pointer);
  EXPECT_EQ(remote.report().site, Site::server);
  EXPECT_EQ(server.client().compile_async(request).get().report().cache, CacheOutcome::memory);
  write_file(folder / "include/chosen.h", "#define C 50\n");
  EXPECT_TRUE(has_constant(server.client().compile(request), 1254));
}

TEST(Client, SendsWhatOnlyThePreprocessorCanNameIfItIsAHeaderOfTheProject) {
  const Server server;
  const ScratchFolder folder;
  const auto including = [&](const char* path) {
    write_file(path_in(folder / "src", path), "#define V 1234\n");
    const std::string_view stem = std::string_view(path).substr(0, std::string_view(path).rfind('.'));
    const std::string prelude =
        concat("#define TEXT(x) #x\n#define NAME(stem, ending) TEXT(stem.ending)\n#include NAME(", stem, ", ",
               path + stem.size() + 1, ")");
    return Request{.file = write_file(folder / "src/k.cu", storing("V", prelude)), .arch = "sm_90", .emit = Emit::ptx};
  };
  EXPECT_TRUE(has_constant(server.client().compile(including("deep/down/v.cuh")), 1234));
  for (const char* path : {"key.pem", "deep/../../outside.h"}) {
    const Request request = including(path);
    EXPECT_TRUE(fails_with(ErrorKind::environment, "cannot be sent", [&] { server.client().compile(request); }));
    const CapturedLog log;
    EXPECT_TRUE(
        has_constant(Compiler({.cache = {.use_disk = false}, .server = server.address()}).compile(request), 1234));
    EXPECT_TRUE(has_text(log.text(), path));
  }
}

TEST(Client, FindsWhatIsNamedFromItsWorkingFolder) {
  const Server server;
  const ScratchFolder folder;
  const WorkingFolder inside(folder.path());
  write_file("settings/first.h", "#define A 1200\n");
  write_file("src/i/marked.h", "\xEF\xBB\xBF#if __has_include(\"near.h\")\n#include \"near.h\"\n#endif\n");
  write_file("src/i/near.h", "#define B 34\n");
  const Request request{.file = write_file("src/k.cu", storing("A + B", "#include \"i/marked.h\"")),
                        .arch = "sm_90",
                        .emit = Emit::ptx,
                        .options = {"--pre-include=settings/first.h"},
                        .strict = true};
  EXPECT_TRUE(has_constant(private_compiler().compile(request), 1234));
  EXPECT_TRUE(has_constant(server.client().compile(request), 1234));
}

TEST(Client, KeepsTheToolkitsPlaceInTheSearchOrder) {
  const Server server;
  const ScratchFolder folder;
  write_file(folder / "cuda_fp16.h", "struct __half { char bytes[1234]; };\n");
  const Compiler compiler({.cache = {.use_disk = false}, .server = server.address()});
  Request request = ptx_request(storing("sizeof(__half) + 1000", "#include <cuda_fp16.h>"));
  request.include_dirs = {compiler.toolkit().include_dirs.at(0), folder.path()};
  for (const int value : {1002, 2234}) {
    const Image image = compiler.compile(request);
    EXPECT_TRUE(has_constant(image, value) && image.report().site == Site::server) << value;
    std::ranges::reverse(request.include_dirs);
  }
}

TEST(Client, GetsItsOwnPathsAndTimesInLineInformation) {
  const Server server;
  const ScratchFolder folder;
  write_file(folder / "v.h", "inline __device__ int v() { return threadIdx.x; }\n");
  const Request request{
      .file = std::filesystem::relative(write_file(folder / "k.cu", storing("v()", "#include \"v.h\""))),
      .arch = "sm_90",
      .options = {"-lineinfo"}};
  EXPECT_TRUE(server.client().compile(request).code() == private_compiler().compile(request).code());
}

TEST(Client, IsToldThatTheServerFoundTheSlice) {
  const Server server;
  Request request = ptx_request(storing("++counter", "__device__ int counter;"));
  request.kernels = {"probe"};
  server.client().compile(request);
  request.source.insert(0, "// New.\n");
  const Image image = server.client().compile(request);
  EXPECT_EQ(image.report().cache_key, CacheKey::slice);
  EXPECT_EQ(image.data()->shared_state.variables.at(0).symbol, "counter");
}

TEST(Client, AHeaderInMemoryStillWinsOverAFile) {
  const ScratchFolder folder;
  write_file(folder / "v.h", "#define V 1111\n");
  const Request request{.file = write_file(folder / "k.cu", storing("V", "#include \"v.h\"")),
                        .arch = "sm_90",
                        .emit = Emit::ptx,
                        .headers = {{"v.h", "#define V 2222\n"}}};
  EXPECT_TRUE(has_constant(private_compiler().compile(request), 2222));
  EXPECT_TRUE(has_constant(Server().client().compile(request), 2222));
}

TEST(Client, CompilesAFileForNvccItselfIfItHasTheRealHeaders) {
  const Server server;
  const Compiler compiler({.cache = {.use_disk = false}, .server = server.address()});
  for (const char* before :
       {"#include <cstdint>\nconstexpr int n = 6;", "#include <numeric>\nconstexpr int n = std::gcd(12, 18);"})
    EXPECT_EQ(compiler.compile(ptx_request(storing("n", before))).report().site, Site::caller) << before;
  EXPECT_EQ(compiler.compile(ptx_request(storing("6"))).report().site, Site::server);
}

TEST(Client, GetsWhatALocalCompileGives) {
  const ScopedVariable variable("WHITTLE_HOST_COMPILER", "none");  // A server has only the stand-ins.
  const Server server;
  for (const char* file :
       {"kernels/block_sum.cu", "tests/kernels/everyday/whole_program.cu", "tests/kernels/lookup/range_for.cu"}) {
    const Request request{.file = source_path(file), .arch = "sm_90"};
    EXPECT_EQ(server.client().compile(request).code(), private_compiler().compile(request).code()) << file;
  }
  try {
    server.client().compile(ptx_request(storing("missing")));
    ADD_FAILURE();
  } catch (const CompileError& error) {
    EXPECT_EQ(error.diagnostics().at(0).line, 2);
  }
}

TEST(Client, LooksInItsOwnCachesFirst) {
  const Server server;
  const ScratchFolder cache;
  const auto compile = [&](int number, const std::string& address) {
    const Report report =
        Compiler({.cache = {.folder = cache.path()}, .server = address}).compile(numbered_request(number)).report();
    return concat(to_string(report.site), " ", to_string(report.cache));
  };
  EXPECT_EQ(compile(1, "none"), "caller miss");
  EXPECT_EQ(compile(1, server.address()), "caller disk");
  EXPECT_EQ(compile(2, server.address()), "server miss");
  EXPECT_EQ(compile(2, server.address()), "caller disk");
  EXPECT_EQ(server.metric("result_seconds_count"), 1);
  EXPECT_EQ(compile(2, "none"), "caller miss");  // A local compile never takes a server's word for its result.
}

TEST(Client, KeepsAnotherCompilersImageOnlyInMemory) {
  const Server server;
  const ScratchFolder cache;
  const CompilerOptions options{
      .cache = {.folder = cache.path()}, .nvrtc = "/nowhere/libnvrtc.so", .server = server.address()};
  const Compiler compiler(options);
  EXPECT_EQ(compiler.compile(numbered_request(1)).report().site, Site::server);
  EXPECT_EQ(compiler.compile(numbered_request(1)).report().site, Site::caller);
  EXPECT_EQ(Compiler(options).compile(numbered_request(1)).report().site, Site::server);
  EXPECT_EQ(DiskCache(options.cache).stats().images, 0);
}

TEST(Client, AsksAgainWhenAHeaderChangesOrIsHiddenOrTheSourceReadsTheClock) {
  const Server server;
  const ScratchFolder folder;
  const Compiler compiler({.cache = {.folder = folder / "cache"}, .server = server.address()});
  Request request = ptx_request(storing("V", "#include <v.h>"));
  request.include_dirs = {folder / "first", folder / "second"};
  for (const auto& [header, value] : {std::pair{"second/v.h", 1111}, {"second/v.h", 2222}, {"first/v.h", 3333}}) {
    write_file(folder / header, concat("#define V ", value, "\n"));
    for (const Site site : {Site::server, Site::caller}) {
      const Image image = compiler.compile(request);
      EXPECT_TRUE(has_constant(image, value));
      EXPECT_EQ(image.report().site, site);
    }
  }
  write_file(folder / "first/v.h", "#define V __TIME__[7]\n");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(compiler.compile(request).report().site, Site::server);
}

/// A toolkit of the test's own, with the real NVRTC and an include folder that can be changed.
class ScratchToolkit {
 public:
  ScratchToolkit() {
    const toolkit::Installation real = toolkit::find_installation({});
    write_file(folder_ / "include/cuda_runtime.h", "\n");
    std::filesystem::create_directories(folder_ / "lib");
    std::filesystem::copy_file(real.library, library_);  // A link would lead back to the real headers.
    std::filesystem::create_symlink(real.builtins, path_in(folder_ / "lib", name_of(real.builtins)));
  }

  const std::string& library() const { return library_; }
  void set_value(int value) const { write_file(folder_ / "include/installed.h", concat("#define V ", value, "\n")); }

 private:
  ScratchFolder folder_;
  std::string library_ = path_in(folder_ / "lib", name_of(toolkit::find_installation({}).library));
};

TEST(Client, KeepsAnImageOnDiskOnlyWhileItsOwnToolkitHasTheHeadersThatTheServerRead) {
  const ScratchToolkit servers_toolkit;
  const ScratchToolkit own_toolkit;
  const Server server({}, {"WHITTLE_NVRTC=" + servers_toolkit.library()});
  const ScratchFolder folder;
  Request request = ptx_request(storing("V", "#define HEADER <installed.h>\n#include HEADER"));
  request.include_dirs = {folder / "include"};
  const auto site_of = [&](int value) {
    const Image image =
        Compiler({.cache = {.folder = folder / "cache"}, .nvrtc = own_toolkit.library(), .server = server.address()})
            .compile(request);
    EXPECT_TRUE(has_constant(image, value));
    return image.report().site;
  };
  for (const int value : {1111, 2222}) {
    servers_toolkit.set_value(value);
    own_toolkit.set_value(9999);
    EXPECT_EQ(site_of(value), Site::server);
    own_toolkit.set_value(value);
    EXPECT_EQ(site_of(value), Site::server);
    EXPECT_EQ(site_of(value), Site::caller);
  }
  write_file(folder / "include/installed.h", "#define V 3333\n");
  EXPECT_EQ(site_of(3333), Site::server);
}

TEST(Client, GetsNoStaleHitWhenTheServersToolkitChanges) {
  const ScratchToolkit toolkit;
  const Server server({}, {"WHITTLE_NVRTC=" + toolkit.library()});
  for (const int value : {1111, 2222, 3333}) {
    toolkit.set_value(value);
    for (int round = 0; round < 3; ++round)
      EXPECT_TRUE(has_constant(server.client().compile(ptx_request(storing("V", "#include <installed.h>"))), value));
  }
  EXPECT_EQ(server.metric("results_total{cache=\"memory\"}"), 6);
}

TEST(Client, LeavesItToTheServerToJoinEqualRequests) {
  Server server({"-j", "1"});
  const Compiler compiler({.cache = {.use_disk = false}, .workers = {.count = 2}, .server = server.address()});
  std::vector<std::future<Image>> results = compiler.compile_all({endless_request(), endless_request()});
  const pid_t worker = busy_worker_of(server.process().id());
  EXPECT_TRUE(eventually([&] { return server.metric("joined_total") == 1; }));
  ::kill(worker, SIGKILL);
  for (auto& result : results) EXPECT_TRUE(fails_with(ErrorKind::aborted, "signal 9", [&] { result.get(); }));
}

// If the client claimed the key that the server does, the server would wait for it until the deadline.
TEST(Client, MayShareItsCachesWithItsServer) {
  const RedisServer redis;
  const Server server({}, {"WHITTLE_SHARED_CACHE=" + redis.url()});
  const Compiler compiler({.cache = {.folder = server.folder() / "cache", .shared = redis.url()},
                           .workers = {.deadline = std::chrono::seconds(25)},
                           .server = server.address()});
  EXPECT_EQ(compiler.compile(numbered_request(1)).report().site, Site::server);
}

TEST(Client, TakesTheseAddresses) {
  for (const auto& [text, name] : {std::pair{"http://build_host", "http://build_host:80"},
                                   {"localhost:8700", "http://localhost:8700"},
                                   {"http://[::1]:8700/", "http://[::1]:8700"},
                                   {"http://[fe80::1%eth0]:1", "http://[fe80::1%eth0]:1"},
                                   {"::1:8700", "http://[::1]:8700"},
                                   {"unix:/a b/s", "unix:/a b/s"}}) {
    EXPECT_EQ(remote::Address::parse(text).name(), name);
  }
  for (const char* text : {"host", "https://h:1", "http://h:70000", "http://u@h:1", "http://h:1/v1", "http://:1",
                           "http://[]:1", "http://[::1]x", "http://h:1?x", "http://h%0d%0a:1"}) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, "no address", [text] { remote::Address::parse(text); })) << text;
  }
}

TEST(Client, CompilesLocallyWithOneWarning) {
  Server server;
  const ScratchFolder folder;
  const auto sweep = [&](const std::string& address, const char* option) {
    const Finished done = whittle_cli({"compile", write_file(folder / "k.cu", storing("N")), "--sweep", "N=1,2,3",
                                       "--no-cache", "-o", folder.path(), "--server", address, "--", option});
    EXPECT_EQ(done.status, 0);
    EXPECT_EQ(split(trim(done.errors), '\n').size(), 1) << done.errors;
    return done.errors;
  };
  EXPECT_TRUE(has_text(sweep("unix:" + (folder / "absent"), "-w"), "compiling locally"));
  EXPECT_TRUE(has_text(sweep(server.address(), "-Xcudafe=--diag_suppress=1"), "does not allow"));
  server.process().signal(SIGSTOP);
  EXPECT_TRUE(has_text(sweep(server.address(), "-w"), "does not answer"));
  EXPECT_EQ(whittle_cli({"compile", folder / "k.cu", "--server", "nonsense"}).status, 2);
}

}  // namespace
}  // namespace whittle::testing
