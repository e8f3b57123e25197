#include <csignal>
#include <deque>
#include <numeric>
#include <random>
#include <thread>

#include "remote/redis_store.hpp"
#include "servers.hpp"

namespace whittle::testing {
namespace {

constexpr int kClients = 64;
constexpr int kKernels = 20;

/// Three servers that share one Redis.
class Fleet : public ::testing::Test {
 protected:
  void SetUp() override {
    for (int i = 0; i < 3; ++i)
      servers.emplace_back(std::vector<std::string>{"-j", "2"}, std::vector{"WHITTLE_SHARED_CACHE=" + redis.url()});
  }

  /// Each client compiles every kernel, in an order of its own. Returns how many compiles were aborted.
  int load(const std::function<void()>& meanwhile, int kernels = kKernels) {
    std::atomic<int> aborted = 0;
    std::vector<std::jthread> clients;
    clients.reserve(kClients);
    for (unsigned client = 0; client < kClients; ++client) {
      clients.emplace_back([&, client] {
        // Each client is a machine of its own, with no disk cache in common. If its server has gone, it compiles
        // itself.
        const Compiler compiler({.cache = {.use_disk = false}, .server = servers[client % 3].address()});
        std::vector<int> order(static_cast<size_t>(kernels));
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, std::mt19937(client));
        for (const int kernel : order) {
          try {
            EXPECT_TRUE(has_constant(compiler.compile(numbered_request(kernel)), 1000 + kernel));
          } catch (const Error& error) {
            EXPECT_EQ(error.kind(), ErrorKind::aborted) << error.what();
            ++aborted;
          }
        }
      });
    }
    meanwhile();
    clients.clear();
    return aborted;
  }

  int64_t compiles() const {
    int64_t total = 0;
    for (const Server& server : servers) total += server.metric("results_total{cache=\"miss\"}");
    return total;
  }

  RedisServer redis;
  std::deque<Server> servers;
};

TEST_F(Fleet, CompilesEachKernelOnce) {
  EXPECT_EQ(load([] {}), 0);
  EXPECT_EQ(compiles(), kKernels);
  for (const Server& server : servers)
    EXPECT_GE(server.metric("responses_total{status=\"200\"}"), kClients / 3 * kKernels);
  // A program without a server shares in them too.
  const Compiler plain(
      {.cache = {.use_disk = false, .shared = redis.url(), .shared_timeout = std::chrono::seconds(20)}});
  EXPECT_EQ(plain.compile(numbered_request(7)).report().cache, CacheOutcome::shared);
}

TEST_F(Fleet, OutlivesItsWorkers) {
  int killed = 0;
  load([&] {
    eventually([&] {
      for (Server& server : servers) {
        for (const pid_t worker : children_of(server.process().id())) killed += ::kill(worker, SIGKILL) == 0 ? 1 : 0;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      return killed >= 12 || compiles() >= kKernels;
    });
  });
  EXPECT_GT(killed, 0);
  EXPECT_EQ(load([] {}), 0);
}

TEST_F(Fleet, OutlivesAServer) {
  EXPECT_EQ(load([this] {
              ASSERT_TRUE(eventually([this] { return compiles() >= 3; }));
              servers[0].process().signal(SIGKILL);
            }),
            0);
}

TEST_F(Fleet, OutlivesRedis) {
  for (const int signal : {SIGKILL, SIGSTOP}) {
    const int64_t before = compiles();
    EXPECT_EQ(load(
                  [&] {
                    ASSERT_TRUE(eventually([&] { return compiles() >= before + 3; }));
                    redis.process().signal(signal);
                  },
                  signal == SIGKILL ? kKernels : 2 * kKernels),
              0);
    redis.restart();
  }
}

TEST_F(Fleet, OutlivesTheLeaseHolder) {
  // A stopped worker keeps its server renewing the lease, until that is killed.
  servers[0].client().compile(numbered_request(kKernels));
  const pid_t worker = children_of(servers[0].process().id()).at(0);
  ::kill(worker, SIGSTOP);
  auto holder =
      std::async(std::launch::async, [this] { return servers[0].post({{"source", numbered_request(0).source}}); });
  ASSERT_TRUE(eventually([this] { return !redis.keys("*lease*").empty(); }));
  const std::string lease = redis.keys("*lease*");
  const std::string token = redis.call({"GET", lease});
  EXPECT_EQ(load([&] {
              std::this_thread::sleep_for(remote::RedisStore::kLeaseTerm + std::chrono::seconds(1));
              EXPECT_EQ(redis.call({"GET", lease}), token);
              servers[0].process().signal(SIGKILL);
            }),
            0);
  EXPECT_ANY_THROW(holder.get());
  EXPECT_NE(redis.call({"GET", lease}), token);
}

}  // namespace
}  // namespace whittle::testing
