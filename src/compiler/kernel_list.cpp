#include "compiler/kernel_list.hpp"

#include <algorithm>

#include "image/ptx.hpp"
#include "image/signature.hpp"
#include "support/text.hpp"

namespace whittle::compiler {

std::vector<KernelInfo> list_kernels(const std::vector<std::string>& wanted, const NvrtcOutput& generated,
                                     const slice::Unit* unit) {
  using image::PtxDefinition;
  std::vector<PtxDefinition> entries = image::read_definitions(generated.output.ptx);
  std::erase_if(entries, [](const PtxDefinition& definition) { return definition.kind != PtxDefinition::Kind::entry; });
  std::vector<KernelInfo> kernels;
  kernels.reserve(entries.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    kernels.push_back({.name = wanted[i], .symbol = generated.output.lowered_names[i]});
  }
  if (wanted.empty()) {
    std::map<std::string, size_t> uses;
    for (const PtxDefinition& entry : entries) {
      kernels.push_back({.name = image::kernel_name(std::string(entry.symbol)), .symbol = std::string(entry.symbol)});
      ++uses[kernels.back().name];
    }
    // Overloads are told apart by their parameters.
    for (KernelInfo& kernel : kernels) {
      if (uses[kernel.name] > 1) kernel.name = image::demangle(kernel.symbol);
    }
  }
  const image::SignatureReader signatures(unit);
  for (KernelInfo& kernel : kernels) {
    const auto entry = std::ranges::find(entries, kernel.symbol, &PtxDefinition::symbol);
    if (entry != entries.end()) kernel.parameters = signatures.parameters_of(*entry);
    const auto resources = generated.resources.find(kernel.symbol);
    if (resources != generated.resources.end()) kernel.resources = resources->second;
  }
  return kernels;
}

std::vector<DeclaredKernel> declared_kernels(const slice::Unit& unit) {
  std::vector<DeclaredKernel> kernels;
  for (const slice::Piece& piece : unit.pieces) {
    if (!piece.has(slice::trait::kKernel) || !piece.is_users() || piece.is_member()) continue;
    kernels.push_back({unit.qualified_name(piece), piece.has(slice::trait::kTemplate)});
  }
  return kernels;
}

}  // namespace whittle::compiler
