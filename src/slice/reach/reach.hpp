#pragma once

#include <vector>

#include "slice/reach/policy.hpp"
#include "slice/reach/rule.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// One template can stand in for all of a namespace's `operator+` that take only classes, and so for each operator.
/// It goes before the first `operator+` of the namespace, and notices any `+` that has an operand of a class.
enum class OperandCheck : uint8_t {
  none,
  probe,    ///< The operators are kept, and the template only shows in the listing whether they were candidates.
  unknown,  ///< They are kept with no such template, and so count as used.
  wire,     ///< They are left out, and the template trips.
};

/// Says how a piece of the host's is changed, so that NVRTC need not compile what only the host could run.
enum class Rewrite : uint8_t {
  none,
  stub,       ///< The function gets a body that names nothing. Device code cannot call it in any case.
  not_const,  ///< NVRTC puts every constant on the device, where it can neither run code nor point to the host's.
};

struct Verdict {
  Rule rule = Rule::dropped;
  OperandCheck operand_check = OperandCheck::none;
  Rewrite rewrite = Rewrite::none;
  bool is_open = false;      ///< The piece is kept with its body. Otherwise a kept piece has a wire or a stub.
  PieceId cause = kNoPiece;  ///< The rule started from this kept piece. A root has none.

  bool is_kept() const { return rule != Rule::dropped && rule != Rule::placeholder; }
  bool has_operand_template() const {
    return operand_check == OperandCheck::probe || operand_check == OperandCheck::wire;
  }
  bool is_wired() const { return is_kept() && !is_open && rewrite != Rewrite::stub; }
};

/// Holds one verdict for each piece of a unit.
using Slice = std::vector<Verdict>;

/// Says which kept pieces get their bodies, among those that could have a wire instead. Any choice gives stock NVRTC's
/// code or trips a wire.
struct BodyChoice {
  enum class Others : uint8_t {
    wired,
    guessed,  ///< reach/guess.hpp decides.
    open,
  };

  std::vector<bool> listed{};  ///< These pieces get their bodies. It is indexed by PieceId, and may be short.
  Others others = Others::open;
  std::vector<PieceId> rejected{};  ///< NVRTC could not compile this host code. The list is sorted.
};

/// Returns the roots, and whatever any lookup from the kept text can find. `never_chosen` is for callers that compare
/// the result with stock NVRTC's themselves: a piece that it marks goes, unless it is a root.
Slice reach(const Unit& unit, const Policy& policy, const BodyChoice& bodies = {},
            const std::vector<bool>& never_chosen = {});

/// Returns the number of tokens that the slice keeps of a piece, without those of its members.
inline uint32_t kept_tokens(const Piece& piece, const Verdict& verdict) {
  return verdict.is_kept() ? piece.head_tokens + (verdict.is_open ? piece.body_tokens : 0) : 0;
}

/// Tells whether the kept text can ask for its own line or column, which preprocessing may have changed.
bool asks_for_source_positions(const Unit& unit, const Slice& slice);

}  // namespace whittle::slice
