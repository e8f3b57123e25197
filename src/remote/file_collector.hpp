#pragma once

#include "headers/translation_unit.hpp"
#include "support/sent_files.hpp"

namespace whittle::remote {

/// The client sends this in place of a file's text when the server may only learn that the file exists.
inline constexpr std::string_view kWithheldMark = "this file cannot be sent to a server";

/// Collects the part of this machine's file system that a server needs for one compile.
class FileCollector {
 public:
  /// Starts with the files that the user's #include lines seem to name. `installation` may be empty. The input must
  /// outlive this object.
  FileCollector(const headers::TranslationUnit& input, const toolkit::Installation& installation);

  const FileListing& listing() const { return listing_; }

  /// Takes the paths that the server sought in vain. Returns true if any of them exists here. The listing then has it,
  /// and the server's answer is void.
  bool add_sought(const std::vector<std::string>& paths);

  /// Returns the state in which the client would send the same again, or nothing if the files may read the clock.
  std::optional<cache::Dependencies> dependencies(const std::vector<std::string>& sought) const;

 private:
  bool describe(const std::string& path, bool may_read);
  void add_entry(const std::string& path, const FileStamp& stamp, bool may_read);
  bool is_header_of_the_project(const std::string& path) const;

  const headers::TranslationUnit& input_;
  FileListing listing_;
  std::set<std::string> searched_folders_;
  std::map<FileIdentity, std::string> first_paths_;
  std::set<std::pair<std::string, std::string>> listed_names_;  ///< Each is a folder's first path, and a name in it.
  std::map<FileIdentity, Digest> contents_;
  cache::Dependencies dependencies_;
};

}  // namespace whittle::remote
