#include "cache/cache.hpp"
#include "helpers.hpp"

namespace whittle::testing {
namespace {

class Claims : public ::testing::Test {
 protected:
  static cache::Claim try_claim(cache::Cache& cache, cache::Scope scope, std::string_view key = "a") {
    return cache.claim(digest_of(key), scope, {}, [](cache::Scope /*scope*/) { return false; });
  }

  ScratchFolder folder;
  cache::Cache here{{.folder = folder.path()}};
  cache::Cache other_process{{.folder = folder.path()}};
};

TEST_F(Claims, ExcludeOthersWithinTheirScopeUntilTheyEnd) {
  cache::Claim first = try_claim(here, cache::Scope::machine);
  EXPECT_TRUE(first.is_held() && !first.had_to_wait());
  EXPECT_FALSE(try_claim(here, cache::Scope::process).is_held());
  EXPECT_FALSE(try_claim(other_process, cache::Scope::machine).is_held());
  EXPECT_TRUE(try_claim(other_process, cache::Scope::process).is_held());
  EXPECT_TRUE(try_claim(here, cache::Scope::machine, "b").is_held());
  first = {};
  EXPECT_TRUE(try_claim(other_process, cache::Scope::machine).is_held());
}

TEST_F(Claims, AWaitEndsWhenTheResultAppearsOrTheCallerGivesUp) {
  const cache::Claim held = try_claim(here, cache::Scope::machine);
  int looks = 0;
  const auto wait = [this](const cache::Claim::IsDone& is_done) {
    return other_process.claim(digest_of("a"), cache::Scope::machine, std::chrono::hours(1), is_done);
  };
  const cache::Claim served = wait([&looks](cache::Scope /*scope*/) { return ++looks == 3; });
  EXPECT_TRUE(served.had_to_wait() && !served.is_held());
  EXPECT_THROW(wait([](cache::Scope /*scope*/) -> bool { throw std::runtime_error("cancelled"); }), std::runtime_error);
  EXPECT_TRUE(try_claim(other_process, cache::Scope::process).is_held()) << "a waiter kept a nearer lock";
}

}  // namespace
}  // namespace whittle::testing
