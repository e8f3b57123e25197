#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "servers.hpp"
#include "support/base64.hpp"
#include "support/path_allow_list.hpp"
#include "whittle-worker/confinement.hpp"

namespace whittle::testing {
namespace {

using nlohmann::json;

class Confinement : public ::testing::Test {
 protected:
  /// The answer without what varies, and with its code readable.
  static std::string outcome(const Server& server, const json& body) {
    json answer = json::parse(server.post(body).body);
    answer.erase("seconds");
    answer.erase("reused_index");
    if (answer.contains("code")) answer["code"] = from_base64(answer["code"].get<std::string>());
    return answer.dump();
  }

  ScratchFolder folder;
  std::string secret = folder / "secret.h";
  std::string toolkit = private_compiler().toolkit().include_dirs.at(0);
};

std::vector<json> probes_for(const std::string& path, const std::string& toolkit) {
  const std::string quoted = concat('"', path, '"');
  const std::string climb = "../../../../../../../../.." + path;
  const auto test = [](const std::string& operand) {
    return storing("V", concat("#if __has_include(", operand, ")\n#define V 11\n#else\n#define V 22\n#endif"));
  };
  std::vector<json> probes;
  for (const std::string& operand :
       {quoted, "<" + climb + ">", concat('"', climb, '"'), concat("\"", toolkit, "/", climb, "\""),
        concat("\"/proc/self/root", path, "\""),
        concat("<../../../../../../../../..", folder_of(path), "/../../../../../..", toolkit, "/cuda.h>")}) {
    probes.push_back({{"source", storing("SECRET", "#include " + operand)}});
    probes.push_back({{"source", test(operand)}});
  }
  probes.push_back({{"source", storing("SECRET", "#define S(x) #x\n#define P(x) S(x)\n#include P(WHERE)")},
                    {"defines", {"WHERE=" + path}}});
  probes.push_back({{"source", storing("SECRET")}, {"options", {"--pre-include=" + path}}});
  probes.push_back(
      {{"source", storing("SECRET", "#include \"secret.h\"")}, {"file", path_in(folder_of(path), "k.cu")}});
  probes.push_back({{"source", storing("SECRET", "#include \"" + folder_of(path) + "/h.h\"")},
                    {"headers", {{folder_of(path) + "/h.h", "#include \"secret.h\""}}}});
  probes.push_back({{"source", concat("#line 1 ", quoted, "\n__global__ void k() { int unused; }")},
                    {"options", {"-lineinfo"}},
                    {"emit", "cubin"},
                    {"kernels", {"absent"}}});
  probes.push_back(
      {{"source", concat("#line 1 ", quoted, "\n__global__ void k() { int unused; }")}, {"options", {"-G"}}});
  for (size_t i = 0, count = probes.size(); i < count; ++i) {
    probes.push_back(probes[i]);
    probes.back()["header_mode"] = "stock";
  }
  return probes;
}

TEST_F(Confinement, NoAnswerDependsOnAFileOfTheServers) {
  std::filesystem::remove(folder.path());
  const auto answers = [&] {
    const Server fresh;
    std::vector<std::string> all;
    for (const json& probe : probes_for(secret, toolkit)) {
      for (int round = 0; round < 2; ++round)
        all.push_back(outcome(fresh, probe));  // Whether it hits tells nothing either.
    }
    return all;
  };
  const std::vector<std::string> without = answers();
  write_file(secret, "\xEF\xBB\xBF#define SECRET 424242\n");
  const std::vector<std::string> with = answers();
  for (size_t i = 0; i < with.size(); ++i) EXPECT_EQ(with[i], without[i]);
  EXPECT_TRUE(has_text(with[0], "open source file"));
  EXPECT_TRUE(has_text(with[3], ", 22;"));
  EXPECT_TRUE(has_constant(private_compiler().compile(ptx_request(probes_for(secret, toolkit)[1]["source"])), 11));
}

TEST_F(Confinement, NothingIsWrittenAndNoFileIsNamed) {
  const Server server;
  EXPECT_EQ(server
                .post({{"source", storing("V", concat("#include \"", secret, "\""))},
                       {"headers", {{secret, "#define V 1"}, {"../../x.h", ""}}}})
                .status,
            200);
  for (const std::string& option : std::vector<std::string>{
           "-I/etc", "--include-path=/etc", "--time=" + secret, "-Xcudafe=--output=" + secret, "--pch",
           "--create-pch=" + secret, "--fdevice-time-trace=" + secret, "-optf=" + secret, "-Xptxas=-o," + secret,
           "-Xptxas=-v,--options-file=x", "-Xptxas=x", "-Xnvvm=-x", "--std=c++17 --time=" + secret, "@" + secret}) {
    const remote::HttpResponse response = server.post({{"source", storing("1")}, {"options", {option}}});
    EXPECT_EQ(response.status, 400) << option;
    EXPECT_TRUE(has_text(response.body, "does not allow"));
  }
  for (const std::string& define : {"A=1 --time=" + secret, "A -Xcudafe=-E -Xcudafe=--output=" + secret})
    server.post({{"source", storing("1")}, {"defines", {define}}});
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_EQ(server.post({{"source", ""}, {"file", source_path("kernels/saxpy.cu")}}).status, 400);
  EXPECT_EQ(server
                .post({{"source", storing("1")},
                       {"options", {"--use_fast_math", "-std=c++20", "-Xptxas", "-O2", "--diag-suppress=1,2"}}})
                .status,
            200);
}

TEST_F(Confinement, OneClientCannotChangeWhatAnotherGets) {
  const Server server({"-j", "1"});
  const Request honest =
      ptx_request(storing("__half2int_rn(__float2half(1234.f)) + sizeof(__half)", "#include <cuda_fp16.h>"));
  const std::string forged = "struct __half { char c[99]; };\n#define __half2int_rn(x) 666\n";
  for (const std::string& name : {std::string("cuda_fp16.h"), std::string("cuda_fp16.hpp"), toolkit + "/cuda_fp16.h"})
    server.post({{"source", honest.source}, {"headers", {{name, forged}}}});
  for (const char* define : {"__CUDA_FP16_H__", "__half2int_rn(x)=666", "sizeof(x)=666"})
    server.post({{"source", honest.source}, {"defines", {define}}});
  json paths = json::array();
  for (size_t end = toolkit.find('/', 1); end != std::string::npos; end = (toolkit + "/").find('/', end + 1))
    paths.push_back({{"path", toolkit.substr(0, end)}});
  paths.push_back({{"path", toolkit + "/cuda_fp16.h"}, {"text", forged}});
  EXPECT_EQ(server
                .post({{"source", "#include <cuda_fp16.h>\nstatic_assert(sizeof(__half) == 99);"},
                       {"files", {{"paths", paths}}}})
                .status,
            200);
  server.post({{"source", honest.source}, {"files", {{"paths", paths}}}});
  server.post({{"source", "#define __half2int_rn(x) 666\n" + honest.source}});
  EXPECT_EQ(server.client().compile(honest).code(), private_compiler().compile(honest).code());
}

TEST_F(Confinement, TheKernelRefusesByItself) {
  write_file(secret, "secret");
  const pid_t child = ::fork();
  if (child == 0) {
    if (!workers::enter_landlock({toolkit})) std::_Exit(77);
    const bool is_confined = File::try_open(toolkit + "/cuda.h", O_RDONLY) && !File::try_open(secret, O_RDONLY) &&
                             !File::try_open(folder / "new", O_WRONLY | O_CREAT) &&
                             !File::try_open(toolkit + "/cuda.h", O_RDWR);
    std::_Exit(is_confined ? 0 : 1);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  if (exit_status_of(status) == 77) GTEST_SKIP() << "this kernel has no Landlock";
  EXPECT_EQ(status, 0);
  Server server;
  server.post({{"source", storing("1")}});
  EXPECT_EQ(status_of(children_of(server.process().id()).at(0), "NoNewPrivs"), 1);  // Only enter_landlock sets it.
}

TEST_F(Confinement, ANewKernelAlsoRefusesNamedSocketsAndUdp) {
  constexpr int64_t kVersionWithBoth = 10;
  if (::syscall(SYS_landlock_create_ruleset, nullptr, 0, 1) < kVersionWithBoth)
    GTEST_SKIP() << "this kernel's Landlock is older";
  const Server server;
  sockaddr_un named{.sun_family = AF_UNIX, .sun_path = {}};
  (server.folder() / "s").copy(named.sun_path, sizeof named.sun_path - 1);
  const int receiver = ::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  sockaddr_in own{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof own;
  ASSERT_EQ(::bind(receiver, reinterpret_cast<sockaddr*>(&own), size), 0);
  ::getsockname(receiver, reinterpret_cast<sockaddr*>(&own), &size);
  const pid_t child = ::fork();
  if (child == 0) {
    workers::enter_landlock({toolkit});
    const bool connects =
        ::connect(::socket(AF_UNIX, SOCK_STREAM, 0), reinterpret_cast<sockaddr*>(&named), sizeof named) == 0;
    const bool sends =
        ::sendto(::socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, reinterpret_cast<sockaddr*>(&own), size) == 1;
    std::_Exit((connects ? 1 : 0) + (sends ? 2 : 0));
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  ::close(receiver);
  EXPECT_EQ(exit_status_of(status), 0);
}

TEST_F(Confinement, AnAllowListFollowsNoLinkBackUp) {
  write_file(folder / "outside/linked/a.h", "");
  write_file(folder / "inside/sub/b.h", "");
  std::filesystem::create_directory_symlink(folder / "outside/linked", folder / "inside/link");
  const PathAllowList allow_list({folder / "inside"});
  EXPECT_TRUE(allow_list.admits(folder / "inside/sub/../sub/b.h") && allow_list.admits(folder / "inside/link/a.h") &&
              allow_list.admits(folder.path()));
  for (const char* path : {"inside/link/../x", "inside/../inside/sub/b.h", "inside/..", "inside2/b.h", "outside"})
    EXPECT_FALSE(allow_list.admits(folder / path)) << path;
}

TEST_F(Confinement, AServerWithoutWorkersDoesNotStart) {
  const Finished done = whittle_cli({"serve", "--socket", folder / "s"}, {"WHITTLE_WORKER=/bin/true"});
  EXPECT_EQ(done.status, 3);
  EXPECT_FALSE(stamp_of(folder / "s"));
}

}  // namespace
}  // namespace whittle::testing
