#pragma once

#include "helpers.hpp"

// These helpers are for tests that watch or kill other processes.

namespace whittle::testing {

/// Waits up to a minute for the condition to hold.
bool eventually(const std::function<bool()>& condition);
std::vector<pid_t> children_of(pid_t parent);
/// A zombie does not count as alive.
bool is_alive(pid_t process);
/// Returns the number on a line of /proc/PID/status, such as "VmRSS".
int64_t status_of(pid_t process, std::string_view field);

/// The request's code holds 1,000 plus the number.
Request numbered_request(int number);
/// The request keeps NVRTC busy for hours, in little memory.
Request endless_request(int variant = 0);
/// Waits for a worker of `parent` to be well into a compile.
pid_t busy_worker_of(pid_t parent);

}  // namespace whittle::testing
