#pragma once

#include <vector>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

using LeadsFurther = bool (*)(const Piece& user, bool uses_in_head);

/// Marks, by PieceId, each piece that can lead to one of `targets` through any chain of names. A target is marked only
/// if it leads to one itself. The search goes on past a piece only if `leads_further` says so, and never passes
/// through one that is `skipped`. `relays` are targets in the toolkit for which only the user's pieces are marked.
std::vector<bool> find_users(const Unit& unit, const std::vector<PieceId>& targets, const std::vector<bool>& skipped,
                             LeadsFurther leads_further, const std::vector<PieceId>& relays = {});

/// This is `leads_further` for a search for whatever instantiates the targets. The body of a plain function has done
/// its instantiating, whoever calls the function. One that deduces its type may still hand out an object whose members
/// have more to do.
inline bool may_pass_instantiation_on(const Piece& user, bool uses_in_head) {
  return uses_in_head || user.form != Form::function || user.has(trait::kTemplated | trait::kDeducedType);
}

}  // namespace whittle::slice
