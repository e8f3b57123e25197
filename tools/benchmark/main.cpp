// Holds each part of Whittle to its speed targets. Compile times are `whittle bench`'s.

#include <algorithm>
#include <ranges>

#include "figures.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"
#include "whittle/terminal.hpp"

int main(int argc, char** argv) {
  using namespace whittle;  // NOLINT(google-build-using-namespace)
  const std::vector<std::pair<std::string, benchmark::Figures (*)()>> parts{
      {"cache", benchmark::measure_cache},
      {"edits", benchmark::measure_edits},
      {"slicer", benchmark::measure_slicer},
      {"service", benchmark::measure_service},
      {"sweep", benchmark::measure_sweep},
      {"launch", benchmark::measure_launches},
      {"queue", benchmark::measure_queue},
      {"pipeline", benchmark::measure_pipeline},
      {"tune-matmul", benchmark::measure_matmul_tuning},
      {"tune-cub", benchmark::measure_cub_tuning}};
  const std::vector<std::string> wanted(argv + 1, argv + argc);
  for (const auto& [name, run] : {std::pair{benchmark::kTimeStock, &benchmark::time_stock},
                                  {benchmark::kCompileAsProgram, &benchmark::compile_as_program},
                                  {benchmark::kCompileWithPch, &benchmark::compile_with_pch},
                                  {benchmark::kLoadWinner, &benchmark::load_winner}}) {
    if (wanted.size() > 1 && wanted[0] == name) return run({wanted.begin() + 1, wanted.end()});
  }
  bool all_met = true;
  bool any_ran = false;
  for (const auto& [name, measure] : parts) {
    if (!wanted.empty() && std::ranges::find(wanted, name) == wanted.end()) continue;
    any_ran = true;
    try {
      std::vector<std::vector<std::string>> rows{{name, "measured", "target"}};
      for (const benchmark::Figure& figure : measure()) {
        rows.push_back({"  " + figure.what, figure.value, figure.target, figure.is_met ? "" : "MISSED"});
        all_met &= figure.is_met;
      }
      cli::print(cli::table(rows) + "\n");
    } catch (const Error& error) {
      cli::print_error(concat(name, " was not measured: ", error.what(), "\n"));
      all_met &= error.kind() == ErrorKind::environment;
    }
  }
  if (!any_ran) cli::print_error(concat("usage: whittle-benchmark [", join(std::views::keys(parts), "] ["), "]\n"));
  return any_ran && all_met ? 0 : 1;
}
