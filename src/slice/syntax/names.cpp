#include "slice/syntax/names.hpp"

namespace whittle::slice {

uint32_t hash_of(std::string_view spelling) {
  uint32_t hash = 2166136261U;
  for (const char c : spelling) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash ^ (hash >> 15U);
}

NameTable::NameTable() : starts_{0, 0}, slots_(1024, kNoName) {
  for (const std::string_view word : kWords) intern(word);
}

size_t NameTable::slot_of(std::string_view spelling) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = hash_of(spelling) & mask;
  while (slots_[slot] != kNoName && this->spelling(slots_[slot]) != spelling) slot = (slot + 1) & mask;
  return slot;
}

NameId NameTable::intern(std::string_view spelling) {
  const size_t slot = slot_of(spelling);
  if (slots_[slot] != kNoName || spelling.empty()) return slots_[slot];
  const auto id = static_cast<NameId>(size());
  pool_ += spelling;
  starts_.push_back(static_cast<uint32_t>(pool_.size()));
  slots_[slot] = id;
  if (2 * size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), kNoName);
    for (NameId name = 1; name <= id; ++name) slots_[slot_of(this->spelling(name))] = name;
  }
  return id;
}

}  // namespace whittle::slice
