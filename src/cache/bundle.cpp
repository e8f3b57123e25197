#include "cache/bundle.hpp"

#include <fcntl.h>

#include "support/archive.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::cache {
namespace {

struct BundleHeader {
  std::array<char, 16> magic{"WHITTLE BUNDLE\n"};
  uint64_t version = kFormatVersion;
  uint64_t count = 0;
};

}  // namespace

std::string write_bundle(const std::vector<Entry>& entries) {
  std::string bytes = encode(BundleHeader{.count = entries.size()});
  for (const Entry& entry : entries) bytes += entry.bytes();
  return bytes;
}

std::vector<Entry> read_bundle(const std::string& path) {
  const auto refuse = [&path](std::string_view why) {
    return Error(ErrorKind::usage, concat("'", path, "' ", why, "; nothing was imported"));
  };
  const File file(path, O_RDONLY);
  const auto header = decode<BundleHeader>(file.read(sizeof(BundleHeader)));
  if (!header || header->magic != BundleHeader().magic) throw refuse("is not a bundle from `whittle cache export`");
  if (header->version != kFormatVersion) {
    throw refuse(concat("has format ", header->version, ", and this Whittle reads format ", kFormatVersion));
  }
  std::vector<Entry> entries;
  while (entries.size() < header->count) {
    std::string bytes = file.read(sizeof(EntryHeader));
    bytes += file.read(decode<EntryHeader>(bytes).value_or(EntryHeader()).size);
    std::optional<Entry> entry = Entry::parse(std::move(bytes));
    if (!entry) throw refuse(concat("is damaged or cut short at entry ", entries.size() + 1, " of ", header->count));
    entries.push_back(std::move(*entry));
  }
  if (!file.read(1).empty()) throw refuse("is damaged: it goes on after its last entry");
  return entries;
}

}  // namespace whittle::cache
