#pragma once

#include <string>
#include <vector>

namespace whittle::benchmark {

/// One measurement, and where it has a target, whether that is met.
struct Figure {
  std::string what;
  std::string value;
  std::string target{};
  bool is_met = true;
};

using Figures = std::vector<Figure>;

Figures measure_cache();
Figures measure_edits();
Figures measure_slicer();
Figures measure_service();
Figures measure_sweep();
/// These need a GPU.
Figures measure_launches();
Figures measure_queue();
Figures measure_pipeline();
Figures measure_matmul_tuning();
Figures measure_cub_tuning();

inline constexpr const char* kMatmulFile = WHITTLE_TEST_KERNELS "/../../examples/runtime/matmul.cu";

/// Some parts start this program anew with one of these words, followed by arguments. The functions return its status.
inline constexpr std::string_view kTimeStock = "time-stock";
inline constexpr std::string_view kCompileAsProgram = "compile-as-program";
inline constexpr std::string_view kCompileWithPch = "compile-with-pch";
inline constexpr std::string_view kLoadWinner = "load-winner";
int time_stock(const std::vector<std::string>& words);
int compile_as_program(const std::vector<std::string>& words);
int compile_with_pch(const std::vector<std::string>& words);
int load_winner(const std::vector<std::string>& words);

}  // namespace whittle::benchmark
