#include "narrowing.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "usage.hpp"
#include "whittle/error.hpp"

namespace whittle::clang_tool {
namespace {

using slice::PieceId;

class Narrower {
 public:
  explicit Narrower(const SourceGroup& group) : group_(group), is_needed_(group.unit().pieces.size()) {
    result_.never_chosen.resize(is_needed_.size());
  }

  Narrowed run() && {
    if (const std::string difference = difference_with(result_.never_chosen); !difference.empty()) {
      throw Error(ErrorKind::compile, "no header can replace these includes: " + difference);
    }
    // A piece that only dropped code chose shows up as unchosen in the next round.
    for (std::vector<PieceId> unchosen; !(unchosen = find_common_unchosen()).empty();) drop(unchosen);
    return std::move(result_);
  }

 private:
  std::string difference_with(const std::vector<bool>& never_chosen) const {
    return group_.first_difference(group_.header_for(group_.reach(never_chosen)));
  }

  /// Returns the pieces that are unchosen in every member that keeps them.
  std::vector<PieceId> find_common_unchosen() const {
    std::vector<int> choosers(is_needed_.size());
    std::vector<PieceId> all;
    for (const SourceGroup::Member& member : group_.members()) {
      const slice::Unit& unit = member.parsed->unit();
      const slice::Slice slice = slice::reach(unit, member.shared.slicing_policy(), {}, result_.never_chosen);
      for (size_t id = 0; id < std::min(slice.size(), choosers.size()); ++id)
        choosers[id] += slice[id].is_kept() ? 1 : 0;
      for (const PieceId id : find_unchosen(unit, slice, member.shared, member.parsed->name_expressions(),
                                            group_.context().installation)) {
        if (unit.pieces[id].origin == slice::Origin::main) continue;
        --choosers[id];
        all.push_back(id);
      }
    }
    std::erase_if(all, [&](PieceId id) { return choosers[id] != 0 || is_needed_[id]; });
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  /// Drops as many as NVRTC agrees to, and finds the others by halving.
  void drop(std::span<const PieceId> pieces) {
    if (failures_left_ != 0) {
      std::vector<bool> tried = result_.never_chosen;
      for (const PieceId id : pieces) tried[id] = true;
      if (difference_with(tried).empty()) {
        result_.never_chosen = std::move(tried);
        return;
      }
      --failures_left_;
    }
    if (pieces.size() > 1) {
      drop(pieces.subspan(pieces.size() / 2));  // Later pieces use earlier ones, so they go first.
      drop(pieces.first(pieces.size() / 2));
    } else {
      is_needed_[pieces[0]] = true;
      ++result_.widened;
    }
  }

  const SourceGroup& group_;
  std::vector<bool> is_needed_;
  size_t failures_left_ = 200;  // This bounds the time if Clang misreads much.
  Narrowed result_;
};

}  // namespace

Narrowed narrow(const SourceGroup& group) { return Narrower(group).run(); }

}  // namespace whittle::clang_tool
