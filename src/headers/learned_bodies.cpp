#include "headers/learned_bodies.hpp"

#include <algorithm>

#include "support/archive.hpp"

namespace whittle::headers {
namespace {

void sort_without_repeats(std::vector<uint32_t>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

std::vector<slice::NameId> names_in_main_file(const slice::Unit& unit) {
  std::vector<slice::NameId> names;
  for (const slice::Piece& piece : unit.pieces) {
    if (piece.origin != slice::Origin::main) continue;
    // Operators are everywhere, and nearly all of them apply to built-in types.
    for (const slice::Mention mention : unit.mentions_of(piece)) {
      if (slice::is_identifier(mention.name)) names.push_back(mention.name);
    }
  }
  return names;
}

}  // namespace

LearnedBodies LearnedBodies::load(cache::Cache& cache, const HeaderIndex& index) {
  return decode<LearnedBodies>(cache.find_note(index.learning_key).value_or("")).value_or(LearnedBodies());
}

void LearnedBodies::store(cache::Cache& cache, const HeaderIndex& index) const {
  // Another compile may have learned something meanwhile.
  LearnedBodies all = load(cache, index);
  all.add_bodies(bodies_);
  all.known_names_.insert(all.known_names_.end(), known_names_.begin(), known_names_.end());
  sort_without_repeats(all.known_names_);
  cache.insert_note(index.learning_key, encode(all));
}

std::vector<bool> LearnedBodies::listed(const slice::Unit& unit) const {
  std::vector<bool> listed(unit.pieces.size());
  for (const slice::PieceId id : bodies_) {
    if (id < listed.size()) listed[id] = true;
  }
  return listed;
}

bool LearnedBodies::expects_trip(const slice::Unit& unit, const slice::Slice& slice) const {
  std::vector<bool> is_new(unit.names.size());
  for (const slice::NameId name : names_in_main_file(unit))
    is_new[name] = !std::ranges::binary_search(known_names_, name);
  for (const slice::PieceId id : bodies_) {
    if (id < slice.size() && slice[id].is_kept()) is_new[unit.name_of(unit.pieces[id])] = false;
  }
  for (slice::PieceId id = 0; id < slice.size(); ++id) {
    if (slice[id].is_wired() && is_new[unit.name_of(unit.pieces[id])]) return true;
  }
  return false;
}

void LearnedBodies::add_bodies(const std::vector<slice::PieceId>& pieces) {
  bodies_.insert(bodies_.end(), pieces.begin(), pieces.end());
  sort_without_repeats(bodies_);
}

void LearnedBodies::add_names_of_source(const slice::Unit& unit, const HeaderIndex& index) {
  known_names_.push_back(slice::kNoName);  // With this, the list is never empty once something has been learned.
  // The source's own names get other numbers in the next source.
  for (const slice::NameId name : names_in_main_file(unit)) {
    if (name < index.unit.names.size()) known_names_.push_back(name);
  }
  sort_without_repeats(known_names_);
}

}  // namespace whittle::headers
