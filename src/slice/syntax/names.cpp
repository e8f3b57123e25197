#include "slice/syntax/names.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace whittle::slice {
namespace {

bool is_keyword_only_after(int year, NameId word) {
  constexpr std::array kOf2011{"char16_t"_w, "char32_t"_w,      "constexpr"_w, "thread_local"_w, "alignas"_w,
                               "decltype"_w, "static_assert"_w, "noexcept"_w,  "alignof"_w,      "nullptr"_w};
  constexpr std::array kOf2020{"char8_t"_w, "consteval"_w, "constinit"_w};
  return (year < 2011 && std::ranges::count(kOf2011, word) != 0) ||
         (year < 2020 && std::ranges::count(kOf2020, word) != 0);
}

}  // namespace

uint32_t hash_of(std::string_view spelling) {
  uint32_t hash = 2166136261U;
  for (const char c : spelling) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash ^ (hash >> 15U);
}

NameTable::NameTable(int year) : starts_{0, 0}, slots_(1024, kNoName) {
  // A keyword that does not exist yet keeps its number, under a spelling that no token has.
  for (NameId id = 1; id < std::size(kWords); ++id)
    intern(is_keyword_only_after(year, id) ? concat("<", kWords[id], ">") : kWords[id]);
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
