#include "compile/kernel_list.hpp"

#include <algorithm>

#include "compile/ptx.hpp"
#include "compile/signature.hpp"
#include "support/text.hpp"

namespace whittle::compile {

std::vector<KernelInfo> list_kernels(const Job& job, const Generated& generated, const slice::Unit* unit) {
  std::vector<PtxDefinition> entries = read_definitions(generated.output.ptx);
  std::erase_if(entries, [](const PtxDefinition& definition) { return definition.kind != PtxDefinition::Kind::entry; });
  std::vector<KernelInfo> kernels;
  kernels.reserve(entries.size());
  for (size_t i = 0; i < job.kernels.size(); ++i) {
    kernels.push_back({.name = job.kernels[i], .symbol = generated.output.lowered_names[i]});
  }
  if (job.kernels.empty()) {
    std::map<std::string, size_t> uses;
    for (const PtxDefinition& entry : entries) {
      kernels.push_back({.name = kernel_name(std::string(entry.symbol)), .symbol = std::string(entry.symbol)});
      ++uses[kernels.back().name];
    }
    // Overloads are told apart by their parameters.
    for (KernelInfo& kernel : kernels) {
      if (uses[kernel.name] > 1) kernel.name = demangle(kernel.symbol);
    }
  }
  const SignatureReader signatures(unit);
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
    if (!piece.has(slice::trait::kKernel) || piece.origin < slice::Origin::user) continue;
    kernels.push_back({unit.qualified_name(piece), piece.has(slice::trait::kTemplate)});
  }
  return kernels;
}

}  // namespace whittle::compile
