#pragma once

#include <string>
#include <vector>

#include "cache/entry.hpp"

namespace whittle::cache {

/// A bundle is a magic line, a version and a count, then the entries as they are on disk.
std::string write_bundle(const std::vector<Entry>& entries);

/// Throws a usage Error, which names `path`, unless every byte is sound.
std::vector<Entry> read_bundle(const std::string& path);

}  // namespace whittle::cache
