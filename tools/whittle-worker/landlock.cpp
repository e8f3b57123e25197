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

/// Returns every right that a version of the interface has.
Ruleset all_rights(int64_t version) {
  const int file_rights = version >= 5 ? 16 : (version >= 3 ? 15 : (version == 2 ? 14 : 13));
  return {(uint64_t{1} << file_rights) - 1, version >= 4 ? 3U : 0U, version >= 6 ? 3U : 0U};
}

int64_t check(int64_t result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot enter Landlock");
  return result;
}

}  // namespace

bool enter_landlock(const std::vector<std::string>& folders) {
  const int64_t version = ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 1) return false;
  const Ruleset handled = all_rights(version);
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
