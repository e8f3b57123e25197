#pragma once

#include "compiler/job.hpp"

namespace whittle::compiler {

struct ChosenOutput {
  Emit emit;
  std::string warning{};  ///< This says which kind of kernel the image lacks.
};

/// NVRTC puts Tile kernels into Tile IR and all others into PTX, and an image holds only one of the two. This chooses
/// which, so that no kernel vanishes unnoticed. Throws a usage Error if the image would lack what was asked for.
ChosenOutput choose_output(const Job& job, const toolkit::ProgramOutput& output);

}  // namespace whittle::compiler
