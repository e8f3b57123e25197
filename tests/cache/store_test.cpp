#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <filesystem>
#include <future>
#include <random>
#include <thread>

#include "cache/cache.hpp"
#include "cache/disk_store.hpp"
#include "helpers.hpp"
#include "support/archive.hpp"

namespace whittle::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using cache::DiskStore;
using cache::Entry;

constexpr uint64_t kBlock = 4096;

Digest key(size_t n) { return digest_of(concat(n)); }
Entry entry(size_t n, size_t size = 100) {
  return {cache::EntryKind::note, key(n), std::string(size, static_cast<char>(n))};
}

pid_t start_process(const std::function<void()>& work) {
  const pid_t child = ::fork();
  if (child != 0) return child;
  work();
  ::_exit(0);
}

void kill_process(pid_t child) {
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
}

class Store : public ::testing::Test {
 protected:
  uint64_t bytes_on_disk() const { return DiskCache({.folder = folder.path()}).stats().bytes; }
  Finished compile(const std::string& cache) const {
    return whittle_cli({"compile", source_path("kernels/maximum.cu"), "--arch=sm_90", "-o", "/dev/null", "--json"},
                       {"WHITTLE_CACHE_DIR=" + cache});
  }

  ScratchFolder folder;
  cache::Folder layout{folder.path()};
};

TEST_F(Store, EveryTruncationAndChangedByteIsAMiss) {
  DiskStore store(folder.path(), 1 << 20);
  store.put(entry(1));
  const std::string path = layout.entry_path(key(1));
  const std::string whole = read_file(path);
  for (size_t i = 0; i < whole.size(); ++i) {
    write_file(path, whole.substr(0, i));
    ASSERT_FALSE(store.get(key(1))) << i;
    for (const int flip : {0x01, 0x80, 0xff}) {
      std::string changed = whole;
      changed[i] = static_cast<char>(changed[i] ^ flip);
      write_file(path, changed);
      ASSERT_FALSE(store.get(key(1))) << i;
    }
  }
  write_file(path, entry(2).bytes());
  EXPECT_FALSE(store.get(key(1))) << "an entry under another's name";
  write_file(path, whole);
  EXPECT_TRUE(store.get(key(1)));
}

TEST_F(Store, ADamagedIndexIsNeverServedAndVerifyFindsAnyChangedByte) {
  DiskStore store(folder.path(), 1 << 20);
  const Entry index(cache::EntryKind::index, key(1), "the pieces of a header");
  store.put(index);
  EXPECT_EQ(store.get(key(1)).value_or(entry(2)).payload(), "the pieces of a header");
  for (size_t i = 0; i < index.bytes().size(); ++i) {
    std::string changed = index.bytes();
    changed[i] = static_cast<char>(changed[i] ^ 0x01);
    write_file(layout.entry_path(key(1)), changed);
    const bool is_in_sha256 = i >= offsetof(cache::EntryHeader, checksum) && i < sizeof(cache::EntryHeader);
    ASSERT_EQ(store.get(key(1)).has_value(), is_in_sha256) << i;
    ASSERT_EQ(DiskCache({.folder = folder.path()}).verify(), 1) << i;
  }
}

TEST(Entry, AnIndexWithoutASealIsWhole) {
  for (const std::string payload : {"", "short", "an index of the first release"}) {
    cache::EntryHeader header{.kind = cache::EntryKind::index, .size = payload.size(), .key = key(1), .checksum = {}};
    header.checksum = Hasher().add(encode(header)).add(payload).finish();
    EXPECT_TRUE(Entry::parse(encode(header) + payload, cache::Check::quick));
    EXPECT_TRUE(Entry::parse(encode(header) + payload, cache::Check::full));
  }
}

TEST_F(Store, AnyDamagedFileIsReplacedByTheNextCompile) {
  compile(folder.path());
  for (const auto& item : fs::recursive_directory_iterator(layout.root())) {
    if (item.is_regular_file()) fs::resize_file(item, fs::file_size(item) / 2);
  }
  EXPECT_TRUE(has_text(compile(folder.path()).output, R"("cache": "miss")"));
  EXPECT_TRUE(has_text(compile(folder.path()).output, R"("cache": "disk")"));
  EXPECT_EQ(DiskCache({.folder = folder.path()}).verify(), 0);
}

TEST_F(Store, AWriterKilledAtAnyPointLeavesNothingWrong) {
  constexpr uint64_t kCap = 100 * kBlock;
  const auto sized = [](size_t n) { return entry(n % 40, 1000 * (n % 40)); };
  std::mt19937 random(7);
  DiskStore store(folder.path(), kCap);
  size_t hits = 0;
  for (size_t round = 0; round < 200; ++round) {
    const pid_t writer = start_process([&] {
      for (size_t n = round;; ++n) store.put(sized(n));
    });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 4000));
    kill_process(writer);
    for (const cache::StoredFile& file : layout.list()) {
      const std::optional<Entry> found = store.get(file.key);
      ASSERT_TRUE(found && found->bytes() == sized(found->payload().size() / 1000).bytes()) << round;
      ++hits;
    }
    ASSERT_LE(bytes_on_disk(), kCap);
  }
  EXPECT_GT(hits, 200);
}

TEST_F(Store, TheCapHoldsUnderConcurrentWriters) {
  constexpr uint64_t kCap = 50 * kBlock;
  for (size_t writer = 0; writer < 8; ++writer) {
    start_process([&] {
      DiskStore store(folder.path(), kCap);
      for (size_t n = 0; n < 300; ++n) store.put(entry(100 * writer + n, 50 * n));
    });
  }
  for (int status = 0; ::wait(&status) > 0;) EXPECT_EQ(status, 0);
  EXPECT_LE(bytes_on_disk(), kCap);
  EXPECT_GE(bytes_on_disk(), kCap - 4 * kBlock);
}

TEST_F(Store, EvictsWhatWasLeastRecentlyUsed) {
  DiskStore store(folder.path(), 3 * kBlock);
  for (size_t n = 1; n <= 3; ++n) store.put(entry(n));
  store.get(key(1));
  store.put(entry(4));
  store.put(entry(5, 4 * kBlock));
  std::string kept;
  for (size_t n = 1; n <= 5; ++n) kept += store.get(key(n)) ? concat(n) : "";
  EXPECT_EQ(kept, "134");
  EXPECT_EQ(DiskCache({.folder = folder.path()}).prune(kBlock), 2);
  EXPECT_TRUE(store.get(key(4)));
}

TEST_F(Store, TheMemoryLayerIsCappedInBytes) {
  cache::MemoryCache memory(250, true);
  const auto insert = [&](size_t n) {
    memory.insert<size_t>(key(n), {std::make_shared<size_t>(n), std::make_shared<cache::Dependencies>()}, {}, 100);
  };
  insert(1);
  insert(2);
  memory.find<size_t>(key(1));
  insert(3);
  EXPECT_TRUE(memory.find<size_t>(key(1)) && !memory.find<size_t>(key(2)) && memory.find<size_t>(key(3)));
}

TEST_F(Store, ThirtyTwoColdProcessesCompileOnce) {
  std::vector<std::future<Finished>> runs(32);
  for (auto& run : runs) run = std::async(std::launch::async, [this] { return compile(folder.path()); });
  int misses = 0;
  for (auto& run : runs) {
    const Finished finished = run.get();
    EXPECT_EQ(finished.status, 0) << finished.errors;
    misses += contains(finished.output, R"("cache": "miss")") ? 1 : 0;
  }
  EXPECT_EQ(misses, 1);
}

TEST_F(Store, AStuckBuilderIsWaitedForOnlySoLongAndAKilledOneNotAtAll) {
  DiskStore store(folder.path(), kBlock);
  cache::Cache cache({.folder = folder.path()});
  const auto claim_for = [&cache](std::chrono::milliseconds wait) {
    return cache.claim(key(1), cache::Scope::machine, wait, [](cache::Scope /*scope*/) { return false; });
  };
  const pid_t builder = start_process([&] {
    const cache::Claim claim = claim_for(1min);
    ::pause();
  });
  while (store.try_lock(key(1))) std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(claim_for(20ms).is_held());
  EXPECT_TRUE(store.try_lock(key(2)));
  kill_process(builder);
  EXPECT_TRUE(store.try_lock(key(1)));
}

TEST_F(Store, IsPrivateAndRefusesAFolderThatOthersCanWrite) {
  compile(folder / "new/cache");
  EXPECT_EQ(fs::status(folder / "new/cache").permissions(), fs::perms::owner_all);
  fs::permissions(folder / "new/cache/v1", fs::perms::all);
  const Finished run = compile(folder / "new/cache");
  EXPECT_TRUE(has_text(run.output, R"("cache": "miss")"));
  EXPECT_TRUE(has_text(run.errors, "other users can write"));
}

TEST_F(Store, ACacheThatIsUnusableOrFullCostsOneWarning) {
  const auto expect_one_warning = [](const Finished& run) {
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(std::ranges::count(run.errors, '\n'), 1) << run.errors;
    EXPECT_TRUE(has_text(run.errors, "not kept on disk"));
  };
  expect_one_warning(compile("/proc/no/such/folder"));
  expect_one_warning(compile(write_file(folder / "file", "")));
  fs::create_directories(layout.root());
  fs::permissions(layout.root(), fs::perms::owner_all);
  fs::create_symlink("/dev/full", layout.ledger_path());
  expect_one_warning(compile(folder.path()));
}

}  // namespace
}  // namespace whittle::testing
