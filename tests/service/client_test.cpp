#include <csignal>

#include "servers.hpp"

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

TEST(Client, GetsWhatALocalCompileGives) {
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
