// Compiles the example kernels with stock and with sliced headers, and checks their results where there is a GPU.

#include <optional>

#include "examples.hpp"
#include "support/text.hpp"
#include "whittle/example_kernels.hpp"
#include "whittle/plain_compile.hpp"
#include "whittle/terminal.hpp"

namespace whittle::demo {
namespace {

using cli::fixed;
using cli::milliseconds;

int run() {
  std::optional<Stream> stream;
  std::string no_gpu;
  try {
    stream.emplace(Context::primary(), StreamOptions{.tracking = Tracking::off});
  } catch (const Error& error) {
    no_gpu = error.what();
  }
  // This loads NVRTC, so that loading it does not count against whichever compile comes first.
  Compiler({.cache = {.use_disk = false}}).compile({.source = "__global__ void warm_up() {}"});

  bool all_right = true;
  std::vector<std::vector<std::string>> rows{{"kernel", "stock", "sliced", "", "after an edit", "", "on the GPU"}};
  cli::ProgressBar progress(examples().size());
  for (const Example& example : examples()) {
    progress.begin_step(example.file);
    const Compiler compiler({.cache = {.use_disk = false}});
    const std::string source(cli::example_kernels().at(example.file));
    const double stock = cli::compile_plainly({.source = source});
    const Image image = compiler.compile({.source = source});
    const double cold = image.report().seconds;
    const double edited = compiler.compile({.source = source + "// edited\n"}).report().seconds;
    const bool is_right =
        !stream || example.gives_right_results(stream->context().load(image).kernel(example.kernel), *stream);
    all_right &= is_right && image.report().header_mode == HeaderMode::sliced;
    const std::string verdict = is_right ? "right" : "WRONG";
    rows.push_back({std::string(example.file), milliseconds(stock), milliseconds(cold), fixed(stock / cold, 1) + "x",
                    milliseconds(edited), fixed(stock / edited, 1) + "x", stream ? verdict : "not run"});
  }
  cli::print(concat("\n", cli::table(rows), "\n",
                    stream ? "Checked against the CPU on " + stream->context().device_name()
                           : "No GPU, so nothing was launched: " + no_gpu,
                    "\n"));
  return all_right ? 0 : 1;
}

}  // namespace
}  // namespace whittle::demo

int main() {
  try {
    return whittle::demo::run();
  } catch (const std::exception& error) {
    whittle::cli::print_error(whittle::concat("whittle-demo: ", error.what(), "\n"));
    return 1;
  }
}
