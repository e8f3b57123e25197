#pragma once

#include <string>
#include <vector>

#include "support/digest.hpp"
#include "whittle/image.hpp"

namespace whittle {

void fields(auto& archive, Parameter& p) { archive(p.name, p.type, p.kind, p.size); }
void fields(auto& archive, KernelInfo& k) { archive(k.name, k.symbol, k.parameters, k.resources); }

namespace detail {

struct LoweredName {
  std::string expression;
  std::string symbol;

  friend void fields(auto& archive, LoweredName& name) { archive(name.expression, name.symbol); }
};

struct UsedVariable {
  std::string symbol;
  bool is_constant = false;  ///< It is in `__constant__` memory.

  friend void fields(auto& archive, UsedVariable& variable) { archive(variable.symbol, variable.is_constant); }
};

/// Says what an image's kernels could have in common with the other kernels of their source.
struct SharedState {
  bool is_known = false;  ///< It is worked out only for a request that names its kernels.
  std::vector<UsedVariable> variables;
  bool points_to_code = false;  ///< They take a function's address, or call through one.

  friend void fields(auto& archive, SharedState& state) {
    archive(state.is_known, state.variables, state.points_to_code);
  }
};

/// This is all that a cache entry holds of a compile. Changing it needs a new cache::kResultRevision.
struct ImageData {
  std::string code;
  Digest code_digest;
  Emit emit = Emit::cubin;
  std::string arch;
  std::string log;
  HeaderMode header_mode = HeaderMode::stock;
  std::string fallback_reason;
  bool is_lenient = false;
  std::vector<KernelInfo> kernels;
  std::vector<LoweredName> names;
  std::string ptx;  ///< The drop-in keeps the PTX beside a cubin here.
  SharedState shared_state;

  friend void fields(auto& archive, ImageData& d) {
    archive(d.code, d.code_digest, d.emit, d.arch, d.log, d.header_mode, d.fallback_reason, d.is_lenient, d.kernels,
            d.names, d.ptx, d.shared_state);
  }
};

}  // namespace detail
}  // namespace whittle
