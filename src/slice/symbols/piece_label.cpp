#include "slice/symbols/piece_label.hpp"

#include <algorithm>
#include <unordered_map>

namespace whittle::slice {
namespace {

/// Maps each shape of interest to the number of pieces that have had it so far.
using ShapeCounts = std::unordered_map<uint32_t, uint32_t>;

uint32_t shape_of(const Unit& unit, const Piece& piece) {
  constexpr uint32_t kMixer = 0x9e3779b1;
  return (hash_of(unit.names.spelling(unit.name_of(piece))) * kMixer + piece.head_tokens) * kMixer + piece.body_tokens;
}

/// Calls `visit(id, label)` for each piece that has one of the shapes.
void for_each_label(const Unit& unit, ShapeCounts shapes, const auto& visit) {
  for (PieceId id = 0; id < unit.pieces.size() && !shapes.empty(); ++id) {
    const auto shape = shapes.find(shape_of(unit, unit.pieces[id]));
    if (shape != shapes.end()) visit(id, PieceLabel{shape->first, shape->second++});
  }
}

}  // namespace

std::vector<PieceLabel> label_pieces(const Unit& unit, const std::vector<PieceId>& pieces) {
  ShapeCounts shapes;
  std::vector<bool> is_wanted(unit.pieces.size());
  for (const PieceId id : pieces) {
    if (id >= is_wanted.size()) continue;
    is_wanted[id] = true;
    shapes[shape_of(unit, unit.pieces[id])] = 0;
  }
  std::vector<PieceLabel> labels;
  for_each_label(unit, std::move(shapes), [&](PieceId id, PieceLabel label) {
    if (is_wanted[id]) labels.push_back(label);
  });
  std::ranges::sort(labels);
  return labels;
}

std::vector<PieceId> find_labelled_pieces(const Unit& unit, const std::vector<PieceLabel>& labels) {
  ShapeCounts shapes;
  for (const PieceLabel label : labels) shapes[label.shape] = 0;
  std::vector<PieceId> pieces;
  for_each_label(unit, std::move(shapes), [&](PieceId id, PieceLabel label) {
    if (std::ranges::binary_search(labels, label)) pieces.push_back(id);
  });
  return pieces;
}

}  // namespace whittle::slice
