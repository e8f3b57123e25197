#include "compiler/tile_output.hpp"

#include <algorithm>
#include <span>

#include "image/ptx.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compiler {

ChosenOutput choose_output(const Job& job, const toolkit::ProgramOutput& output) {
  if (!job.input.requested.has_tile_code) return {job.emit};
  const std::string& name = job.input.name();
  std::set<std::string_view> in_ptx;
  for (const image::PtxDefinition& definition : image::read_definitions(output.ptx)) {
    if (definition.kind == image::PtxDefinition::Kind::entry) in_ptx.insert(definition.symbol);
  }
  // Where a source has no Tile kernel, NVRTC makes one up.
  bool wants_tile = !output.tile_ir.empty() && !contains(output.tile_ir, "__$dummy_kernel");
  bool wants_others = !in_ptx.empty() || !output.ltoir.empty();
  if (const size_t count = job.input.kernels.size(); count != 0 && wants_tile && !in_ptx.empty()) {
    const auto is_in_ptx = [&in_ptx](const std::string& symbol) { return in_ptx.contains(symbol); };
    const std::span named = std::span(output.lowered_names).first(count);
    wants_others = std::ranges::any_of(named, is_in_ptx);
    wants_tile = !std::ranges::all_of(named, is_in_ptx);
    if (wants_tile && wants_others)
      throw Error(ErrorKind::usage, "Tile kernels and others cannot share an image; ask for them apart");
  }

  const bool is_tile_ir = job.emit == Emit::tileir;
  if (is_tile_ir && !wants_tile) throw Error(ErrorKind::usage, concat("'", name, "' gives no Tile kernel to emit"));
  if (wants_tile && wants_others) {
    return {job.emit,
            concat(name_of(name),
                   is_tile_ir ? ": warning: only its Tile kernels are in the image; emit a cubin for the others\n"
                              : ": warning: its Tile kernels are not in the image; emit tileir for them\n")};
  }
  if (!wants_tile || is_tile_ir) return {job.emit};
  if (job.emit == Emit::cubin) return {Emit::tileir};
  throw Error(ErrorKind::usage,
              concat("the Tile kernels of '", name, "' have no ", to_string(job.emit), "; emit tileir"));
}

}  // namespace whittle::compiler
