#pragma once

#include <unordered_map>
#include <vector>

#include "slice/symbols/unit.hpp"

namespace whittle::slice {

/// Guesses which bodies a compile will use, before any compile has shown it. A wrong guess trips a wire, so it costs
/// time and never changes code.
///
/// Lookup finds many overloads that cannot win, and their heads name further classes. The guess calls a name *live* if
/// code that is likely to be compiled spells it. A piece is likely if its name and the classes that it is tied to are
/// live:
///
///     template <class T> D bool operator==(Pair<T>, Pair<T>) {...}   // unlikely, while no likely code spells Pair
class BodyGuess {
 public:
  explicit BodyGuess(const Unit& unit) : unit_(unit) {}

  void note_kept(PieceId id);
  /// Makes a kept piece likely, whatever its names are.
  void make_likely(PieceId id);
  /// Returns a piece that has become likely and was not returned before, or kNoPiece.
  PieceId next_likely();

 private:
  void note_plain_use(Mention mention, const Piece& user);
  void consider(PieceId id);
  void make_live(NameId name);

  const Unit& unit_;
  std::vector<bool> is_likely_ = std::vector<bool>(unit_.pieces.size());
  std::vector<bool> is_live_ = std::vector<bool>(unit_.names.size());
  std::unordered_map<NameId, std::vector<PieceId>> waiting_for_name_;
  std::unordered_map<PieceId, std::vector<PieceId>> waiting_for_class_;
  std::vector<NameId> newly_live_;  ///< These wait their turn, which keeps the recursion shallow.
  std::vector<PieceId> unreported_;
};

}  // namespace whittle::slice
