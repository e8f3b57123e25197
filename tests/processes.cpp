#include "processes.hpp"

#include <filesystem>
#include <thread>

#include "support/stopwatch.hpp"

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
    constexpr size_t kUserTime = 11;  // This field is in hundredths of a second.
    found = child;
    return contains(line, "whittle-worker") && fields.size() > kUserTime && parse_number<int>(fields[kUserTime]) > 40;
  };
  if (!eventually([&] { return std::ranges::any_of(children_of(parent), is_busy); }))
    throw std::runtime_error("no worker is busy");
  return found;
}

}  // namespace whittle::testing
