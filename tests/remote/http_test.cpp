#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "remote/request_json.hpp"
#include "servers.hpp"
#include "support/base64.hpp"

namespace whittle::testing {
namespace {

using nlohmann::json;

/// Returns a connection on which the bytes were sent as they are.
int open_and_send(const Server& server, std::string_view bytes) {
  const remote::Address address = remote::Address::parse(server.address());
  const int descriptor = ::socket(address.socket.empty() ? AF_INET : AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_un local{.sun_family = AF_UNIX, .sun_path = {}};
  address.socket.copy(local.sun_path, sizeof local.sun_path - 1);
  sockaddr_in loopback{AF_INET, htons(address.port), {htonl(INADDR_LOOPBACK)}, {}};
  EXPECT_EQ(address.socket.empty() ? ::connect(descriptor, reinterpret_cast<sockaddr*>(&loopback), sizeof loopback)
                                   : ::connect(descriptor, reinterpret_cast<sockaddr*>(&local), sizeof local),
            0);
  ::send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  return descriptor;
}

std::string read_until_closed(int descriptor) {
  std::string answer;
  std::array<char, 4096> block{};
  for (ssize_t got = 0; (got = ::read(descriptor, block.data(), block.size())) > 0;)
    answer.append(block.data(), static_cast<size_t>(got));
  ::close(descriptor);
  return answer;
}

std::string raw_exchange(const Server& server, std::string_view bytes) {
  return read_until_closed(open_and_send(server, bytes));
}

std::string raw_post(const Request& request,
                     std::string_view rest_of_head = "HTTP/1.1\r\nHost: h\r\nConnection: close") {
  const std::string body = remote::write_request(request);
  return concat("POST /v1/compile ", rest_of_head, "\r\nContent-Length: ", body.size(), "\r\n\r\n", body);
}

std::future<remote::HttpResponse> post_later(const Server& server, const Request& request) {
  return std::async(std::launch::async, [&server, request] { return server.post({{"source", request.source}}); });
}

TEST(Http, CurlGetsJsonOrTheCodeItself) {
  const Server server;
  EXPECT_EQ(stamp_of(server.folder() / "s").value_or(FileStamp()).mode & 0777U, 0600);
  const json body{{"source", "#include \"v.h\"\ntemplate <class T> __global__ void k(T* p) { *p = V + W; }"},
                  {"arch", "sm_90"},
                  {"kernels", {"k<int>"}},
                  {"headers", {{"v.h", "#define V 1200"}}},
                  {"options", {"-DW=34"}},
                  {"emit", "ptx"}};
  std::vector<std::string> curl{"curl", "-sS",           "--noproxy",
                                "*",    "--unix-socket", server.folder() / "s",
                                "-d",   body.dump(),     "http://localhost/v1/compile"};
  const json answer = json::parse(run_process(curl).output);
  EXPECT_EQ(answer["headers"], "sliced");
  EXPECT_EQ(answer["cache"], "miss");
  EXPECT_EQ(answer["kernels"][0]["symbol"], "_Z1kIiEvPT_");
  curl.insert(curl.end(), {"-H", "Accept: application/octet-stream", "-H", "Expect: 100-continue", "-H",
                           "Transfer-Encoding: chunked"});
  const std::string code = run_process(curl).output;
  EXPECT_TRUE(has_text(code, ", 1234;"));
  EXPECT_EQ(code, from_base64(answer["code"].get<std::string>()));
  EXPECT_EQ(server.metric("results_total{cache=\"memory\"}"), 1);
  EXPECT_EQ(server.metric("result_seconds_count"), 2);
}

TEST(Http, AnswersHoldWhatTheOpenApiFileSays) {
  const Server server;
  const json schemas = json::parse(read_file(source_path("docs/openapi.json")))["components"]["schemas"];
  for (const auto& [source, schema] : {std::pair{storing("1"), "Result"}, {storing("missing"), "Failure"}}) {
    const json answer = json::parse(server.post({{"source", source}}).body);
    for (const auto& field : answer.items())
      EXPECT_TRUE(schemas[schema]["properties"].contains(field.key())) << field.key();
    for (const json& field : schemas[schema]["required"]) EXPECT_TRUE(answer.contains(field)) << field;
  }
  for (const auto& field : schemas["Request"]["properties"].items())
    EXPECT_TRUE(has_text(server.post({{field.key(), 0.5}}).body, field.key() + "\\\" "));
}

TEST(Http, ABadRequestGetsItsStatusAndItsCause) {
  const Server server;
  const auto refusal = [&](const std::string& body) {
    const remote::HttpResponse response = server.send({"POST", "/v1/compile", {}, body});
    return concat(response.status, " ", json::parse(response.body)["error"].get<std::string>());
  };
  EXPECT_TRUE(has_text(refusal("{\"source\": \"\xff"), "400 the body is not JSON"));
  EXPECT_TRUE(has_text(refusal(std::string(1 << 20, '[')), "400 the body nests deeper"));
  EXPECT_TRUE(has_text(refusal("[]"), "400 the body must be a JSON object"));
  EXPECT_TRUE(has_text(refusal(R"({"source": "x"})"), "400 the request needs an \"arch\""));
  EXPECT_TRUE(has_text(refusal(R"({"source": "x", "arch": "sm_1"})"), "400 unknown target"));
  EXPECT_TRUE(has_text(refusal(R"({"source": "x", "kernel": []})"), "400 a request has no field \"kernel\""));
  EXPECT_TRUE(has_text(refusal(R"({"source": "x\u0000y", "arch": "sm_90"})"), "400 'source.cu' is binary"));
  EXPECT_TRUE(has_text(refusal(R"({"source": "x", "arch": "sm_90"})"), "422 the source does not compile"));
  json many{{"source", "x"}};
  for (size_t i = 0; i <= remote::kMostSourceHeaders; ++i) many["headers"][concat(i)] = "";
  EXPECT_TRUE(has_text(refusal(many.dump()), "at most 2048"));
  EXPECT_TRUE(has_text(refusal(std::string(remote::kMostBodyBytes + 1, ' ')), "413 the body is over 16 MiB"));
  EXPECT_EQ(server.send({"GET", "/v1/compile"}).fields["allow"], "POST");
  EXPECT_EQ(server.send({"GET", "/"}).status, 404);
  EXPECT_EQ(server.send({"GET", "/metrics", {{"origin", "http://example.com"}}}).status, 403);
}

TEST(Http, LimitsHoldBeforeABodyArrives) {
  const Server server;
  const std::string start = "POST /v1/compile HTTP/1.1\r\nHost: h\r\n";
  auto stalled =
      std::async(std::launch::async, [&] { return raw_exchange(server, start + "Content-Length: 9\r\n\r\n{"); });
  EXPECT_TRUE(has_text(raw_exchange(server, start + "Content-Length: 99999999999\r\n\r\n"), " 413 "));
  EXPECT_TRUE(has_text(raw_exchange(server, concat(start, "X: ", std::string(20000, 'x'))), " 431 "));
  EXPECT_TRUE(has_text(raw_exchange(server, concat(start, join(std::vector<std::string>(65, "X: 1\r\n"), ""), "\r\n")),
                       " 431 "));
  EXPECT_TRUE(has_text(raw_exchange(server, "\x16\x03\x01 hello\r\n\r\n"), " 400 "));
  const std::string both = raw_exchange(
      server, "GET /healthz HTTP/1.1\r\nHost: h\r\n\r\nGET /healthz HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n");
  EXPECT_TRUE(has_text(after(both, "ok\n"), "ok\n"));
  EXPECT_TRUE(has_text(stalled.get(), " 408 "));
}

TEST(Http, FollowsTheProtocolInItsCorners) {
  const Server server;
  for (const auto& [accept, type] :
       {std::pair{"application/json, application/octet-stream;q=0", "application/json"},
        {"*/*, application/octet-stream; q=0.1", "application/json"},
        {"application/json;q=0.5, Application/Octet-Stream", "application/octet-stream"}}) {
    const std::string body = remote::write_request(numbered_request(1));
    EXPECT_EQ(server.send({"POST", "/v1/compile", {{"accept", accept}}, body}).fields["content-type"], type) << accept;
  }
  EXPECT_EQ(server.send({"GET", "http://localhost/healthz"}).status, 200);
  EXPECT_TRUE(has_text(raw_exchange(server, "GET /healthz HTTP/1.1\r\n\r\n"), "one Host field"));
  const std::string old = raw_exchange(server, raw_post(numbered_request(1), "HTTP/1.0\r\nExpect: 100-continue"));
  EXPECT_TRUE(old.starts_with("HTTP/1.0 200 ")) << old;
}

TEST(Http, ACompileEndsWhenItsLastClientHasLeft) {
  for (const std::vector<std::string>& flags : {std::vector<std::string>{"-j", "1"}, {"-j", "1", "--port", "0"}}) {
    Server server(flags);
    const std::array clients{open_and_send(server, raw_post(endless_request())),
                             open_and_send(server, raw_post(endless_request()))};
    const pid_t worker = busy_worker_of(server.process().id());
    ASSERT_TRUE(eventually([&] { return server.metric("joined_total") == 1; }));
    ::close(open_and_send(server, raw_post(endless_request(1))));
    // This one has only said that it will send no more.
    const int patient = open_and_send(server, raw_post(numbered_request(1)));
    ::shutdown(patient, SHUT_WR);
    ::close(clients[0]);
    ASSERT_TRUE(eventually([&] { return server.metric("in_flight") == 3; }));
    EXPECT_TRUE(is_alive(worker));
    ::close(clients[1]);
    EXPECT_TRUE(read_until_closed(patient).starts_with("HTTP/1.1 200 "));
    EXPECT_FALSE(is_alive(worker));
  }
}

TEST(Http, SentFilesAreCheckedAndWhatWasSoughtComesBack) {
  const Server server;
  const auto post = [&server](const char* paths) {
    const json files{{"paths", json::parse(paths)}, {"include_dirs", {"first", "i"}}};
    return server.post({{"source", storing("V", "#include <v.h>")}, {"files", files}}).body;
  };
  for (int round = 0; round < 2; ++round) {
    const json answer = json::parse(post(R"([{"path": "i"}, {"path": "i/v.h", "text": "#define V 1234"}])"));
    EXPECT_TRUE(has_text(from_base64(answer["code"].get<std::string>()), ", 1234;"));
    EXPECT_EQ(answer["sought"], json::array({"first/v.h"}));
  }
  EXPECT_TRUE(has_text(post(R"([{"path": "i/v.h", "text": ""}])"), "comes before its folder"));
  EXPECT_TRUE(has_text(post(R"([{"path": "i"}, {"path": "./i"}])"), "listed twice"));
  EXPECT_TRUE(has_text(post(R"([{"path": "i", "same_as": "j"}])"), "not the same as any"));
  EXPECT_TRUE(has_text(post(R"([{"path": "i", "txt": ""}])"), "no field"));
}

TEST(Http, TcpStaysOnLoopbackUnlessThereIsAToken) {
  const Finished open = whittle_cli({"serve", "--port", "0", "--host", "0.0.0.0"});
  EXPECT_EQ(open.status, 2);
  EXPECT_TRUE(has_text(open.errors, "needs a token"));

  const ScratchFolder folder;
  const Server server({"--port", "0", "--token-file", write_file(folder / "token", "\xEF\xBB\xBFs3cret\r\n")});
  EXPECT_TRUE(has_text(server.address(), "http://127.0.0.1:"));
  EXPECT_EQ(server.send({"GET", "/healthz"}).status, 200);
  EXPECT_EQ(server.send({"GET", "/metrics", {{"authorization", "Bearer s3cre"}}}).status, 401);
  EXPECT_TRUE(fails_with(ErrorKind::environment, "token is missing or wrong",
                         [&] { server.client().compile(numbered_request(1)); }));
  const ScopedVariable token("WHITTLE_TOKEN", "s3cret");
  EXPECT_TRUE(has_constant(server.client().compile(numbered_request(1)), 1001));
}

TEST(Http, EqualRequestsJoinAndAFullQueueRefuses) {
  Server server({"-j", "1", "--queue", "1"});
  ASSERT_EQ(server.post({{"source", storing("5")}}).status, 200);
  auto running = post_later(server, endless_request());
  const pid_t worker = busy_worker_of(server.process().id());
  std::vector<std::future<remote::HttpResponse>> equal;
  equal.reserve(5);
  for (int i = 0; i < 5; ++i) equal.push_back(post_later(server, numbered_request(1)));
  ASSERT_TRUE(eventually([&] { return server.metric("joined_total") == 4; }));
  remote::HttpResponse refused = server.post({{"source", storing("2")}});
  EXPECT_EQ(refused.status, 429);
  EXPECT_EQ(refused.fields["retry-after"], "1");
  EXPECT_EQ(server.post({{"source", storing("5")}}).status, 200);  // A hit needs no worker.

  ::kill(worker, SIGKILL);
  EXPECT_EQ(running.get().status, 500);
  int misses = 0;
  for (auto& response : equal) misses += json::parse(response.get().body)["cache"] == "miss" ? 1 : 0;
  EXPECT_EQ(misses, 1);
  EXPECT_EQ(server.metric("results_total{cache=\"miss\"}"), 2);
}

TEST(Http, SigtermAnswersWhatIsInHandAndLeavesNothing) {
  Server server({"-j", "1", "--timeout", "2"});
  auto idle = std::async(std::launch::async, [&] { return raw_exchange(server, ""); });
  auto running = post_later(server, endless_request());
  const pid_t worker = busy_worker_of(server.process().id());
  auto waiting = post_later(server, numbered_request(1));
  ASSERT_TRUE(eventually([&] { return server.metric("in_flight") == 2; }));
  server.process().signal(SIGTERM);
  EXPECT_TRUE(has_text(running.get().body, "deadline"));
  EXPECT_EQ(waiting.get().status, 200);
  EXPECT_EQ(idle.get(), "");
  const Finished done = server.process().wait();
  EXPECT_EQ(done.status, 0) << done.errors;
  EXPECT_FALSE(is_alive(worker) || stamp_of(server.folder() / "s"));
}

TEST(Http, ASocketIsTakenOverOnlyFromADeadServer) {
  Server first;
  const std::string path = first.folder() / "s";
  EXPECT_TRUE(has_text(whittle_cli({"serve", "--socket", path}).errors, "already in use"));
  const std::string file = write_file(first.folder() / "file", "mine");
  EXPECT_EQ(whittle_cli({"serve", "--socket", file}).status, 2);
  EXPECT_EQ(read_file(file), "mine");
  first.process().signal(SIGKILL);
  first.process().wait();
  EXPECT_EQ(Server({"--socket", path}).send({"GET", "/healthz"}).status, 200);
}

TEST(Http, TenThousandRequestsLeaveMemoryAndDescriptorsFlat) {
  Server server({"-j", "1"});
  const pid_t id = server.process().id();
  const auto descriptors = [](pid_t process) {
    return std::distance(std::filesystem::directory_iterator(concat("/proc/", process, "/fd")), {});
  };
  const auto load = [&](int first, int count) {
    for (int i = first; i < first + count; ++i) {
      // Mostly hits, with some new kernels, errors and refusals.
      const std::string source = i % 200 == 1 ? storing("missing") : numbered_request(i % 200 == 0 ? i : 0).source;
      const unsigned status = server.post({{i % 10 == 9 ? "sauce" : "source", source}}).status;
      ASSERT_EQ(status, i % 10 == 9 ? 400 : (i % 200 == 1 ? 422 : 200));
    }
  };
  load(0, 1000);
  const pid_t worker = children_of(id).at(0);
  const std::array kilobytes{status_of(id, "VmRSS"), status_of(worker, "VmRSS")};
  const std::array open{descriptors(id), descriptors(worker)};
  load(1000, 10000);
  EXPECT_TRUE(eventually([&] { return descriptors(id) <= open[0] && descriptors(worker) <= open[1]; }));
  if (kIsSanitized) return;  // Sanitizers hold on to freed memory.
  EXPECT_LT(status_of(id, "VmRSS") - kilobytes[0], 1024);
  EXPECT_LT(status_of(worker, "VmRSS") - kilobytes[1], 8192);
}

}  // namespace
}  // namespace whittle::testing
