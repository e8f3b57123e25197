#include "workers/worker_cache.hpp"

#include "helpers.hpp"

namespace whittle::testing {
namespace {

TEST(WorkerCache, ACompartmentReachesOnlyItsOwnEntries) {
  const ScratchFolder folder;
  cache::Cache parent({.folder = folder.path()});
  workers::WorkerCache trusted(parent, std::nullopt);
  workers::WorkerCache one(parent, digest_of("one"));
  workers::WorkerCache other(parent, digest_of("other"));
  const Digest key = digest_of("key");
  const cache::Entry honest(cache::EntryKind::manifest, key, "honest");
  const cache::Entry forged(cache::EntryKind::manifest, key, "forged");
  ASSERT_TRUE(trusted.insert_entry(honest.bytes()));
  EXPECT_EQ(one.find_entry(key), "");
  ASSERT_TRUE(one.insert_entry(forged.bytes()));
  EXPECT_EQ(one.find_entry(key), forged.bytes());
  EXPECT_EQ(other.find_entry(key), "");
  EXPECT_EQ(trusted.find_entry(key), honest.bytes());
  EXPECT_FALSE(one.insert_entry(cache::Entry(cache::EntryKind::image, key, "code").bytes()));

  one.insert_slice_entry(key, "forged");
  EXPECT_TRUE(one.find_slice_entry(key) && !other.find_slice_entry(key) && !trusted.find_slice_entry(key));
  const cache::Claim held = one.try_claim(key);
  EXPECT_TRUE(held.is_held() && trusted.try_claim(key).is_held());
}

}  // namespace
}  // namespace whittle::testing
