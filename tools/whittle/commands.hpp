#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "exit_status.hpp"
#include "whittle/request.hpp"
#include "whittle/workers.hpp"

// Each command is a plain struct of what was typed and a function that returns the exit status.

namespace whittle::cli {

struct WorkerFlags {
  unsigned jobs = 0;
  double timeout = 0;
  std::string memory{};

  bool is_given() const { return jobs != 0 || timeout != 0 || !memory.empty(); }
  WorkerOptions options() const;
};

struct CompileCommand {
  Request request;
  std::vector<std::string> files;
  std::vector<std::string> sweeps;
  WorkerFlags workers;
  std::string server;
  std::string output;
  bool emit_is_given = false;
  bool json = false;
  bool verify = false;
  bool no_cache = false;
};
int run(CompileCommand command);

struct TrimCommand {
  Request request;
  std::string output;
  std::string why;
};
int run(const TrimCommand& command);

struct ProfileCommand {
  Request request;
  std::string trace;
  bool json = false;
  bool cold = false;
  size_t top = 15;
};
int run(ProfileCommand command);

struct BenchCommand {
  Request request;
  std::vector<std::string> files;
  std::vector<std::string> only;
  std::string chart;
  int runs = 5;
  bool json = false;
};
int run(const BenchCommand& command);

/// One compile by plain NVRTC, as the benchmark's fresh-process baseline.
struct PlainCommand {
  Request request;
};
int run(const PlainCommand& command);

/// `run` and `tune` share these. The extents and the size are expressions, which may name a sweep.
struct LaunchFlags {
  std::vector<std::string> arguments{};
  std::string grid = "1";
  std::string block = "32";
  std::string cluster{};
  std::string shared_bytes = "0";
  bool cooperative = false;
  int device = 0;
  uint64_t seed = 1;
};

struct RunCommand {
  Request request;
  std::string statements;
  LaunchFlags launch;
  std::vector<std::string> saves;
  int repeat = 1;
};
int run(RunCommand command);

struct TuneCommand {
  Request request;
  LaunchFlags launch;
  std::vector<std::string> sweeps;
  std::vector<std::string> launch_sweeps;
  std::vector<std::string> constraints;
  std::vector<std::string> expectations;
  std::vector<std::string> workspaces;
  std::optional<double> rtol;
  std::optional<double> atol;
  std::string problem;
  size_t max_variants = 0;
  double max_seconds = 0;
  double launch_timeout = 10;
  WorkerFlags workers;
  std::string chart;
  bool flush_l2 = false;
  bool retune = false;
  bool json = false;
};
int run(TuneCommand command);

struct QueueCommand {
  int device = 0;
  int launches = 3000;
  int kernel_microseconds = 20;
  bool remeasure = false;
  bool json = false;
};
int run(const QueueCommand& command);

struct CacheCommand {
  std::string action;
  std::string bundle;
  std::string max_size;
  bool json = false;
};
int run(const CacheCommand& command);

struct ServeCommand {
  std::string socket;
  std::string host = "127.0.0.1";
  int port = -1;
  std::string token_file;
  WorkerFlags workers{.timeout = 60};
  size_t queue = 256;
  size_t connections = 2048;
};
int run(const ServeCommand& command);

struct ExecCommand {
  std::vector<std::string> words;
  bool stats = false;
  bool lenient = false;
};
int run(ExecCommand command);

struct DoctorCommand {
  bool json = false;
};
int run(const DoctorCommand& command);

}  // namespace whittle::cli
