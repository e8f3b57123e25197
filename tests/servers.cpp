#include "servers.hpp"

#include <filesystem>
#include <random>
#include <thread>

namespace whittle::testing {
namespace {

std::string read_if_there(const std::string& path) {
  try {
    return read_file(path);
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  for (const Stopwatch stopwatch; stopwatch.seconds() < 60; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    if (condition()) return true;
  }
  return false;
}

int64_t status_of(pid_t process, std::string_view field) {
  const std::string status = read_if_there(concat("/proc/", process, "/status"));
  return parse_number<int64_t>(before(trim(before(after(status, concat("\n", field, ":")), "\n")), " ")).value_or(-1);
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::optional<pid_t> id = parse_number<pid_t>(entry.path().filename().native());
    if (id && status_of(*id, "PPid") == parent && is_alive(*id)) children.push_back(*id);
  }
  return children;
}

bool is_alive(pid_t process) { return status_of(process, "VmRSS") >= 0; }

Request numbered_request(int number) { return ptx_request(storing(concat(1000 + number))); }

Request endless_request(int variant) {
  // Each macro doubles the work of the one before it, and leaves no text.
  std::string source = concat("// ", variant, "\n#define M0\n");
  constexpr int kDoublings = 44;
  for (int i = 1; i <= kDoublings; ++i) source += concat("#define M", i, " M", i - 1, " M", i - 1, "\n");
  return ptx_request(concat(source, "M", kDoublings, storing("1")));
}

pid_t busy_worker_of(pid_t parent) {
  pid_t found = -1;
  const auto is_busy = [&found](pid_t child) {
    const std::string line = read_if_there(concat("/proc/", child, "/stat"));
    const std::vector<std::string_view> fields = split(after(line, ") "), ' ');
    constexpr size_t kUserTime = 11;  // In hundredths of a second.
    found = child;
    return contains(line, "whittle-worker") && fields.size() > kUserTime && parse_number<int>(fields[kUserTime]) > 40;
  };
  if (!eventually([&] { return std::ranges::any_of(children_of(parent), is_busy); }))
    throw std::runtime_error("no worker is busy");
  return found;
}

RedisServer::RedisServer(std::vector<std::string> flags) : flags_(std::move(flags)) {
  for (int tries = 0; tries < 20; ++tries) {
    port_ = 10000 + static_cast<int>(std::random_device()() % 20000);
    if (start()) return;
  }
  throw std::runtime_error("redis-server does not start; tools/dev test installs it. " + process_->errors());
}

bool RedisServer::start() {
  std::vector<std::string> command{"redis-server", "--bind", "127.0.0.1", "--port",      concat(port_),
                                   "--save",       "",       "--dir",     folder_.path()};
  command.insert(command.end(), flags_.begin(), flags_.end());
  process_.reset();
  process_ = std::make_unique<cli::Process>(command);
  eventually([this] { return !process_->is_running() || contains(process_->output(), "Ready to accept"); });
  return process_->is_running();
}

void RedisServer::restart() {
  if (!start()) throw std::runtime_error("redis-server does not restart: " + process_->output());
}

std::string RedisServer::call(std::initializer_list<std::string_view> command) const {
  return cache::RedisClient(cache::RedisAddress::parse(url()), std::chrono::seconds(20)).call(command).value_or("");
}

std::string RedisServer::keys(std::string_view pattern) const {
  return call({"EVAL", "return table.concat(redis.call('KEYS', ARGV[1]), ' ')", "0", pattern});
}

Server::Server(std::vector<std::string> flags, std::vector<std::string> variables) {
  if (std::ranges::count(flags, "--port") + std::ranges::count(flags, "--socket") == 0)
    flags.insert(flags.end(), {"--socket", folder_ / "s"});
  flags.insert(flags.begin(), {program_path("whittle"), "serve"});
  variables.push_back("WHITTLE_CACHE_DIR=" + (folder_ / "cache"));
  process_ = std::make_unique<cli::Process>(flags, variables);
  eventually([this] { return !process_->is_running() || process_->output().ends_with('\n'); });
  address_ = trim(after(process_->output(), "listening on "));
  if (address_.empty()) throw std::runtime_error("whittle serve does not start: " + process_->errors());
}

Server::~Server() {
  // A sanitizer in the server or in a worker reports here, whatever the test saw.
  EXPECT_FALSE(contains(process_->errors(), "Sanitizer") || contains(process_->errors(), "runtime error"))
      << process_->errors();
}

service::HttpResponse Server::send(service::HttpRequest request) const {
  return exchange(service::Address::parse(address_), std::move(request), [stopwatch = Stopwatch()] {
    if (stopwatch.seconds() > 100) throw std::runtime_error("the server hangs");
  });
}

service::HttpResponse Server::post(nlohmann::json body) const {
  body.emplace("arch", "sm_90");
  body.emplace("emit", "ptx");
  return send({"POST", "/v1/compile", {}, body.dump()});
}

int64_t Server::metric(std::string_view name) const {
  return parse_number<int64_t>(before(after(send({"GET", "/metrics"}).body, concat("\nwhittle_", name, " ")), "\n"))
      .value_or(-1);
}

Compiler Server::client() const {
  return Compiler({.cache = {.use_disk = false}, .nvrtc = "/nowhere/libnvrtc.so", .server = address_});
}

}  // namespace whittle::testing
