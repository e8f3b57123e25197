#pragma once

#include <functional>
#include <unordered_map>

#include "tune/records.hpp"

// A variant that faults or hangs ruins its process for CUDA. So `whittle tune` searches in a child, and starts another
// whenever that happens.

namespace whittle::cli {

/// Runs `work` in a forked child, and again each time that it returns nothing. Returns its exit status, and reports its
/// failures as main does. This process must have one thread, and must not have used the driver.
int run_with_restarts(size_t most_restarts, const std::function<std::optional<int>()>& work);

/// Also appends its records to a file that the next child inherits. That child then resumes even if there is no disk
/// cache, or if the stored records are being ignored.
class JournaledRecords final : public tuner::Records {
 public:
  JournaledRecords(cache::Cache& cache, bool ignores_stored, const File& journal);

 protected:
  std::string find_bytes(const Digest& key) override;
  void insert_bytes(const Digest& key, const std::string& bytes) override;

 private:
  const File& journal_;
  std::unordered_map<Digest, std::string, DigestHash> earlier_;
};

}  // namespace whittle::cli
