#include "support/sent_files.hpp"

#include <sys/stat.h>

#include "support/archive.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle {
namespace {

constexpr size_t kWorkingFolder = 0;
constexpr size_t kRootFolder = 1;

}  // namespace

SentFiles::SentFiles(FileListing listing)
    : listing_(std::move(listing)),
      working_folder_(listing_.working_folder.empty() ? "/whittle-client" : listing_.working_folder),
      nodes_(kRootFolder + 1) {
  const std::string encoded = encode(listing_);
  digest_ = digest_of(encoded);
  bytes_ = encoded.size();
  for (const FileListing::Entry& entry : listing_.entries) add(entry);
}

void SentFiles::add(const FileListing::Entry& entry) {
  const auto refuse = [&entry](std::string_view why) {
    return Error(ErrorKind::usage, concat("the sent path '", entry.path.substr(0, 200), "' ", why));
  };
  const std::optional<size_t> folder = walk(path_in(folder_of(entry.path), "."));
  if (!folder) throw refuse("comes before its folder");
  if (walk(entry.path)) throw refuse("is listed twice");
  const std::optional<size_t> node = entry.same_as.empty() ? nodes_.size() : walk(entry.same_as);
  if (!node || (entry.text && !entry.same_as.empty())) throw refuse("is not the same as any earlier one");
  if (entry.same_as.empty()) nodes_.push_back(entry.text ? Node{&entry, digest_of(*entry.text)} : Node());
  nodes_[*folder].children.emplace(name_of(entry.path), *node);
}

std::string SentFiles::as_relative(std::string_view path) const {
  if (path == working_folder_) return ".";
  const std::string prefix = path_in(working_folder_, "");
  return path.starts_with(prefix) ? concat("./", path.substr(prefix.size())) : std::string(path);
}

std::optional<size_t> SentFiles::find(std::string_view path) const {
  const std::optional<size_t> node = walk(path);
  return node || !path.starts_with(working_folder_) ? node : walk(as_relative(path));
}

std::optional<size_t> SentFiles::walk(std::string_view path) const {
  if (path.empty()) return std::nullopt;
  size_t node = path.starts_with('/') ? kRootFolder : kWorkingFolder;
  for (const std::string_view name : split(path, '/')) {
    if (nodes_[node].file != nullptr) return std::nullopt;
    if (name.empty() || name == ".") continue;
    const auto child = nodes_[node].children.find(name);
    if (child == nodes_[node].children.end()) return std::nullopt;
    node = child->second;
  }
  return node;
}

FileStamp SentFiles::stamp_of(size_t node) const {
  const FileListing::Entry* const file = nodes_[node].file;
  return {.device = ~uint64_t{0},
          .inode = node + 1,
          .size = file != nullptr && file->text ? file->text->size() : 0,
          .mode = static_cast<uint32_t>(file != nullptr ? S_IFREG : S_IFDIR)};
}

void SentFiles::note_missing(std::string_view path) const {
  // The client would not know the made-up name.
  std::string known = listing_.working_folder.empty() ? as_relative(path) : std::string(path);
  if (known != path && known.starts_with("./")) known.erase(0, known.find_first_not_of('/', 1));
  const std::lock_guard lock(mutex_);
  missing_.insert(std::move(known));
}

std::vector<std::string> SentFiles::missing_paths() const {
  const std::lock_guard lock(mutex_);
  return {missing_.begin(), missing_.end()};
}

}  // namespace whittle
