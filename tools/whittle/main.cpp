#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <functional>

#include "allocator.hpp"
#include "commands.hpp"
#include "compiler/request_fields.hpp"
#include "image/suggestions.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/error.hpp"
#include "whittle/toolkit.hpp"

namespace whittle::cli {
namespace {

/// Declares the commands and their flags, and remembers which one to run.
class CommandLine {
 public:
  CommandLine(std::vector<std::string> arguments, std::vector<std::string> after_dashes)
      : arguments_(std::move(arguments)), after_dashes_(std::move(after_dashes)) {
    app_.set_version_flag("--version", "whittle " + version());
    app_.require_subcommand(1);
    app_.footer(
        "Exit status: 0 done, 1 the compile, its verification or the kernel failed,\n"
        "2 wrong usage or unreadable input, 3 the machine lacks a toolkit, a driver or a GPU.");
    add_compile();
    add_run();
    add_tune();
    add_trim();
    add_profile();
    add_bench();
    add_queue();
    add_cache();
    add_serve();
    add_exec();
    add<DoctorCommand>("doctor", "Show the toolkit, driver and cache that were found, and what is missing",
                       "whittle doctor", [](CLI::App& app, DoctorCommand& command) { add_json(app, command.json); });
  }

  int execute() {
    const std::string command = arguments_.empty() ? "" : arguments_[0];
    require_known(command);
    try {
      std::ranges::reverse(arguments_);  // CLI11 takes the arguments from the back.
      app_.parse(arguments_);
    } catch (const CLI::ExtrasError& error) {
      app_.exit(error);
      print_error(hint_at_dashes(command));
      return kWrongUsage;
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kDone : kWrongUsage;
    }
    return chosen_();
  }

 private:
  void require_known(const std::string& command) const {
    std::vector<std::string> known;
    for (const CLI::App* app : app_.get_subcommands({})) {
      if (app->get_name() == command) return;
      if (!app->get_group().empty()) known.push_back(app->get_name());
    }
    if (command.empty() || command.starts_with('-')) return;
    throw Error(ErrorKind::usage, concat("there is no command '", command, "'; ", image::suggest(command, known, 1)));
  }

  std::string hint_at_dashes(const std::string& command) const {
    if (command == "exec") return "The program goes after --, as in: whittle exec -- python3 train.py\n";
    if (!takes_nvrtc_options_) return {};
    return concat("NVRTC's own options go after --, as in: whittle ", command, " k.cu -- --use_fast_math\n");
  }

  template <class Command, class Declare>
  CLI::App& add(const char* name, const char* summary, const std::string& examples, const Declare& declare) {
    CLI::App& app = *app_.add_subcommand(name, summary);
    app.footer("Examples:\n  " + join(split(examples, '\n'), "\n  "));
    const auto command = std::make_shared<Command>();
    // Declaring the options of every command would take a tenth of a compile that hits.
    if (std::ranges::count(arguments_, name) != 0) declare(app, *command);
    app.callback([this, command] { chosen_ = [command] { return run(*command); }; });
    return app;
  }

  static void add_json(CLI::App& app, bool& json) { app.add_flag("--json", json, "Print one JSON object"); }

  static CLI::Option* add_list(CLI::App& app, const char* names, std::vector<std::string>& values, const char* type,
                               const char* help) {
    return app.add_option(names, values, help)->allow_extra_args(false)->type_name(type);
  }

  template <class Enum, size_t kCount>
  static CLI::Option* add_choice(CLI::App& app, const char* name, const std::array<Enum, kCount>& choices,
                                 const std::function<void(Enum)>& set, const char* help) {
    std::vector<std::string> names;
    names.reserve(choices.size());
    for (const Enum choice : choices) names.emplace_back(to_string(choice));
    const auto choose = [choices, names, set](const std::string& text) {
      set(choices[static_cast<size_t>(std::ranges::find(names, text) - names.begin())]);
    };
    return app.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(names));
  }

  void add_request(CLI::App& app, Request& request) {
    request.options = after_dashes_;
    takes_nvrtc_options_ = true;
    app.add_option("--arch", request.arch, "Target, such as sm_90 (default: the GPU's, or sm_75)");
    add_list(app, "-I", request.include_dirs, "DIR", "Search this folder for headers");
    add_list(app, "-D", request.defines, "N[=V]", "Define a macro");
    app.add_flag("--strict", request.strict, "Reject host code and standard headers, as NVRTC does");
    app.add_flag("--as-nvcc", request.as_nvcc, "Read the source as nvcc does, even if NVRTC would accept it");
    add_list(app, "--kernel", request.kernels, "NAME",
             "Compile this kernel, such as 'scale<float>', and leave the others out");
  }

  void add_source(CLI::App& app, Request& request, bool is_required = true) {
    app.add_option("file", request.file, "CUDA source, or - for standard input. NVRTC's own options go after --")
        ->required(is_required);
    add_request(app, request);
    add_header_mode(app, request);
  }

  static void add_workers(CLI::App& app, WorkerFlags& flags, const char* timeout_help) {
    app.add_option("-j,--jobs", flags.jobs, "Worker processes (default: one for each processor)")
        ->check(CLI::Range(1, 1024));
    app.add_option("--timeout", flags.timeout, timeout_help)->check(CLI::Range(0.001, 1e6))->type_name("SECONDS");
    app.add_option("--max-memory", flags.memory, "Stop a worker that grows past this (default: 4G)")->type_name("SIZE");
  }

  static void add_header_mode(CLI::App& app, Request& request) {
    add_choice<HeaderMode>(
        app, "--headers", compiler::kHeaderModeChoices, [&request](HeaderMode mode) { request.header_mode = mode; },
        "What NVRTC parses (default: sliced)");
    app.add_option("--exact-header", request.exact_header,
                   "A header from whittle-clang trim, in place of the built-in header and the includes")
        ->type_name("FILE");
  }

  static void add_launch(CLI::App& app, LaunchFlags& flags) {
    app.add_option("arguments", flags.arguments,
                   "One for each parameter: a number, or zeros:N, fill:N:V, range:N[:START[:STEP]], "
                   "random:N[:LOW:HIGH], FILE.npy");
    app.add_option("--grid", flags.grid, "Blocks, as X[,Y[,Z]]")->capture_default_str();
    app.add_option("--block", flags.block, "Threads in a block, as X[,Y[,Z]]")->capture_default_str();
    app.add_option("--cluster", flags.cluster, "Blocks in a cluster, as X[,Y[,Z]]");
    app.add_option("--shared", flags.shared_bytes, "Bytes of dynamic shared memory")->type_name("BYTES");
    app.add_flag("--cooperative", flags.cooperative, "Allow the whole grid to synchronise");
    app.add_option("--seed", flags.seed, "For random buffers")->capture_default_str();
    app.add_option("--device", flags.device, "Which GPU");
  }

  void add_compile() {
    add<CompileCommand>(
        "compile", "Compile CUDA source to a cubin, PTX, LTO-IR or Tile IR",
        "whittle compile kernels/saxpy.cu --arch sm_90 -o saxpy.cubin\n"
        "whittle compile k.cu --emit ptx --kernel 'scale<float>' -DTILE=32 -- --use_fast_math\n"
        "whittle compile a.cu b.cu --sweep TILE=16,32,64 --sweep REAL=float,double -j 8 -o out\n"
        "whittle compile k.cu --arch sm_90 --server unix:/run/whittle.sock",
        [this](CLI::App& app, CompileCommand& command) {
          app.add_option("files", command.files,
                         "CUDA sources, or - for standard input. NVRTC's own options go after --")
              ->required();
          add_request(app, command.request);
          add_header_mode(app, command.request);
          add_list(app, "--sweep", command.sweeps, "N=V,V...",
                   "Compile once for each value, and for each combination of sweeps");
          add_workers(app, command.workers, "Stop a compile that takes longer (default in a worker: 300)");
          app.add_option("--server", command.server,
                         "A whittle serve, as unix:PATH or http://HOST:PORT (default: WHITTLE_SERVER)")
              ->type_name("ADDRESS");
          app.add_option("-o,--output", command.output,
                         "Output file, or - (default: NAME.cubin here; PTX to standard output). For many, a folder");
          add_choice<Emit>(
              app, "--emit", compiler::kEmitChoices,
              [&command](Emit emit) {
                command.request.emit = emit;
                command.emit_is_given = true;
              },
              "What to make (default: by the output's ending, or cubin)");
          add_json(app, command.json);
          app.add_flag("--verify", command.verify, "Also compile with stock headers, and fail if any function differs");
          app.add_flag("--no-cache", command.no_cache, "Neither read nor write the disk cache or the shared one");
        });
  }

  void add_run() {
    add<RunCommand>(
        "run", "Compile a kernel and launch it",
        "whittle run -e 'printf(\"%d\\n\", threadIdx.x);' --block 4\n"
        "whittle run kernels/saxpy.cu --grid 4 --block 256 2.5 range:1024 zeros:1024 1024 --save y=y.npy",
        [this](CLI::App& app, RunCommand& command) {
          add_source(app, command.request, false);
          add_launch(app, command.launch);
          app.add_option("-e,--execute", command.statements, "Statements to run as a kernel's body, or whole kernels");
          add_list(app, "--save", command.saves, "PARAMETER=FILE",
                   "Write a buffer, by name or by number from 1, as .npy");
          app.add_option("--repeat", command.repeat, "Launch this often from the same inputs, and give the median time")
              ->check(CLI::PositiveNumber);
        });
  }

  void add_tune() {
    add<TuneCommand>(
        "tune", "Find the fastest variant of a kernel, and remember it",
        "whittle tune kernels/saxpy.cu --sweep B=64,128,256 --block B --grid 'ceil_div(1000000,B)' "
        "2.5 random:1e6 random:1e6 1000000\n"
        "whittle tune k.cu --kernel 'k<X,Y>' --sweep X=8,16,32 --sweep Y=1,2,4 --where 'X*Y<=64' --block X,Y zeros:64",
        [this](CLI::App& app, TuneCommand& command) {
          add_source(app, command.request);
          add_launch(app, command.launch);
          add_list(app, "--sweep", command.sweeps, "N=V,V...",
                   "Try each value for a macro, or for a name in --kernel. The launch's flags may use it too");
          add_list(app, "--launch-sweep", command.launch_sweeps, "N=V,V...", "The same, for the launch's flags alone");
          add_list(app, "--where", command.constraints, "CONDITION", "Try only the variants for which this holds");
          add_list(app, "--expect", command.expectations, "PARAMETER=FILE",
                   "The right result for a buffer, as .npy (default: the first variant's)");
          add_list(app, "--workspace", command.workspaces, "PARAMETER", "Do not check this buffer");
          app.add_option("--rtol", command.rtol, "Relative tolerance (default: by type, 1e-4 for f32)");
          app.add_option("--atol", command.atol, "Absolute tolerance (default: rtol times the mean magnitude)");
          app.add_option("--problem", command.problem,
                         "Store the winner under this key (default: the arguments and the launch)");
          app.add_option("--max-variants", command.max_variants, "Try only this many, the most promising first")
              ->check(CLI::Range(1, 1'000'000));
          app.add_option("--max-seconds", command.max_seconds, "The same, for this long")
              ->check(CLI::Range(0.001, 1e6));
          app.add_option("--launch-timeout", command.launch_timeout, "A launch that takes longer is a hang")
              ->check(CLI::Range(0.001, 1e6))
              ->type_name("SECONDS")
              ->capture_default_str();
          app.add_flag("--flush-l2", command.flush_l2, "Start each launch with a cold L2 cache");
          app.add_flag("--retune", command.retune, "Measure again, and replace what is stored");
          add_workers(app, command.workers, "Skip a variant whose compile takes longer (default: 300)");
          app.add_option("--svg", command.chart, "Write a chart of time by parameter");
          add_json(app, command.json);
        });
  }

  void add_trim() {
    add<TrimCommand>(
        "trim", "Write the slice as one file that plain NVRTC compiles",
        "whittle trim kernels/block_sum.cu -o slice.cu\nwhittle trim kernels/block_sum.cu --why WarpReduce",
        [this](CLI::App& app, TrimCommand& command) {
          app.add_option("file", command.request.file, "CUDA source, or - for standard input")->required();
          add_request(app, command.request);
          app.add_option("-o,--output", command.output, "Output file (default: standard output)");
          app.add_option("--why", command.why, "Print the chain that keeps this name");
        });
  }

  void add_profile() {
    add<ProfileCommand>("profile", "Show where a compile's time goes",
                        "whittle profile kernels/block_sum.cu --trace trace.json",
                        [this](CLI::App& app, ProfileCommand& command) {
                          add_source(app, command.request);
                          app.add_flag("--cold", command.cold, "Use no stored header index");
                          app.add_option("--top", command.top, "How many files to list")->capture_default_str();
                          app.add_option("--trace", command.trace, "Write a trace that Perfetto opens");
                          add_json(app, command.json);
                        });
  }

  void add_bench() {
    add<BenchCommand>(
        "bench", "Time nvcc, stock NVRTC and Whittle on the same files",
        "whittle bench\nwhittle bench k.cu --runs 9 --only stock,cold,edited --svg chart.svg",
        [this](CLI::App& app, BenchCommand& command) {
          app.add_option("files", command.files, "CUDA sources (default: the example kernels)");
          add_request(app, command.request);
          app.add_option("--runs", command.runs, "Samples of each")->check(CLI::PositiveNumber)->capture_default_str();
          add_list(app, "--only", command.only, "LIST",
                   "Of nvcc, stock, nvrtc-minimal, pch, minimal, cold, edited, hit")
              ->delimiter(',');
          app.add_option("--svg", command.chart, "Write a chart");
          add_json(app, command.json);
        });
    add<PlainCommand>("bench-plain", "Compile once with plain NVRTC, for bench", "whittle bench-plain k.cu",
                      [this](CLI::App& app, PlainCommand& command) { add_source(app, command.request); })
        .group("");
  }

  void add_queue() {
    add<QueueCommand>("queue", "Show the launch queue's capacities, and plot its depth during a burst",
                      "whittle queue --launches 5000 --kernel-us 50", [](CLI::App& app, QueueCommand& command) {
                        app.add_option("--launches", command.launches, "In the burst")
                            ->check(CLI::Range(1, 1'000'000))
                            ->capture_default_str();
                        app.add_option("--kernel-us", command.kernel_microseconds, "How long each runs")
                            ->check(CLI::Range(0, 100'000))
                            ->capture_default_str();
                        app.add_flag("--remeasure", command.remeasure, "Ignore the stored capacities");
                        app.add_option("--device", command.device, "Which GPU");
                        add_json(app, command.json);
                      });
  }

  void add_cache() {
    add<CacheCommand>(
        "cache", "Inspect, trim or ship the disk cache",
        "whittle cache stats\nwhittle cache prune --max-size 500M\nwhittle cache export kernels.bundle",
        [](CLI::App& app, CacheCommand& command) {
          app.require_subcommand(1);
          const auto action = [&](const char* name, const char* help) {
            CLI::App* sub = app.add_subcommand(name, help)->callback([&command, name] { command.action = name; });
            add_json(*sub, command.json);
            return sub;
          };
          action("stats", "Count the entries and their size");
          action("clear", "Remove every entry");
          action("prune", "Remove the least recently used entries")
              ->add_option("--max-size", command.max_size, "What may remain, such as 500M (default: the cap)");
          action("verify", "Check every entry, and remove the damaged ones");
          action("export", "Write every entry to a bundle")
              ->add_option("bundle", command.bundle, "The file to write")
              ->required();
          action("import", "Add the entries of a bundle")
              ->add_option("bundle", command.bundle, "The file to read")
              ->required();
        });
  }

  void add_serve() {
    add<ServeCommand>(
        "serve", "Compile for other processes and machines, over HTTP",
        "whittle serve --socket /run/whittle.sock\n"
        "WHITTLE_SHARED_CACHE=redis://cache whittle serve --host 0.0.0.0 --port 8700 --token-file token",
        [](CLI::App& app, ServeCommand& command) {
          auto* socket = app.add_option("--socket", command.socket,
                                        "A Unix socket (default: whittle.sock in XDG_RUNTIME_DIR or the cache)")
                             ->type_name("PATH");
          auto* port = app.add_option("--port", command.port, "Listen on TCP instead. 0 picks a free port")
                           ->check(CLI::Range(0, 65535))
                           ->excludes(socket);
          app.add_option("--host", command.host, "The address to bind. Beyond loopback it needs a token")
              ->needs(port)
              ->capture_default_str();
          app.add_option("--token-file", command.token_file, "Holds the bearer token (default: WHITTLE_TOKEN)");
          add_workers(app, command.workers, "Stop a compile that takes longer (default: 60)");
          app.add_option("--queue", command.queue, "Distinct requests that may wait for a worker")
              ->check(CLI::Range(0, 1'000'000))
              ->capture_default_str();
          app.add_option("--connections", command.connections, "Open at one time")
              ->check(CLI::Range(1, 1'000'000))
              ->capture_default_str();
        });
  }

  void add_exec() {
    add<ExecCommand>("exec", "Run a program with Whittle in NVRTC's place. The program goes after --",
                     "whittle exec -- python train.py\nwhittle exec --stats -- ./solver --steps 100",
                     [this](CLI::App& app, ExecCommand& command) {
                       command.words = after_dashes_;
                       app.add_flag("--stats", command.stats, "Print compiles, hits, fallbacks and time at the end");
                       app.add_flag("--lenient", command.lenient, "Compile what NVRTC would reject as nvcc would");
                     });
  }

  CLI::App app_{"Whittle compiles CUDA kernels at run time, giving NVRTC only what they reach.", "whittle"};
  std::vector<std::string> arguments_;
  std::vector<std::string> after_dashes_;
  bool takes_nvrtc_options_ = false;
  std::function<int()> chosen_;
};

int execute(const std::vector<std::string>& words) {
  const auto separator = std::ranges::find(words, "--");
  return CommandLine({words.begin(), separator}, {separator == words.end() ? separator : separator + 1, words.end()})
      .execute();
}

}  // namespace
}  // namespace whittle::cli

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  // The benchmark's baseline is NVRTC as any other program has it, and a server should give memory back.
  if (!words.empty() && !words[0].starts_with("bench") && words[0] != "serve") whittle::cli::tune_allocator();
  const int status = whittle::cli::report_failures("whittle", [&words] { return whittle::cli::execute(words); });
  static_cast<void>(std::fflush(nullptr));
  std::_Exit(status);  // NVRTC's static destructors take milliseconds, and free only memory.
}
