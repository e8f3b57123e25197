#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <system_error>

#include "confinement.hpp"
#include "support/file.hpp"

namespace whittle::workers {
namespace {

/// This is the kernel's struct, of which older headers know only the first field.
struct Ruleset {
  uint64_t files;
  uint64_t network;
  uint64_t scopes;
};

/// Returns every right that this kernel knows. It is asked about each bit, so that no table here can fall behind it.
Ruleset all_rights() {
  Ruleset known{};
  for (uint64_t Ruleset::* const field : {&Ruleset::files, &Ruleset::network, &Ruleset::scopes}) {
    for (uint64_t right = 1; right != 0; right <<= 1U) {
      Ruleset trial{};
      trial.*field = right;
      const int64_t ruleset = ::syscall(SYS_landlock_create_ruleset, &trial, sizeof trial, 0);
      if (ruleset < 0) continue;
      ::close(static_cast<int>(ruleset));
      known.*field |= right;
    }
  }
  return known;
}

int64_t check(int64_t result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot enter Landlock");
  return result;
}

}  // namespace

bool enter_landlock(const std::vector<std::string>& folders) {
  if (::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 1) return false;
  const Ruleset handled = all_rights();
  const int64_t ruleset = check(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0));
  for (const std::string& folder : folders) {
    const File opened(folder, O_PATH);
    const landlock_path_beneath_attr rule{.allowed_access = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
                                          .parent_fd = opened.descriptor()};
    check(::syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0));
  }
  check(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  check(::syscall(SYS_landlock_restrict_self, ruleset, 0));
  ::close(static_cast<int>(ruleset));
  return true;
}

}  // namespace whittle::workers
