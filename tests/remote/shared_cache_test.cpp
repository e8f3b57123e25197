#include <csignal>

#include "servers.hpp"
#include "tune/table_bench.hpp"

namespace whittle::testing {
namespace {

using namespace std::chrono_literals;

/// As on a machine of its own.
Compiler sharing(const std::string& url) {
  return Compiler({.cache = {.use_disk = false, .shared = url, .shared_timeout = 20s}});
}

CacheOutcome outcome(const std::string& url, const Request& request) {
  return sharing(url).compile(request).report().cache;
}

size_t count(std::string_view text, std::string_view part) {
  return contains(text, part) ? 1 + count(after(text, part), part) : 0;
}

TEST(SharedCache, ServesAnotherMachineWhileItsHeadersAreEqual) {
  const RedisServer redis;
  const ScratchFolder here;
  const ScratchFolder there;
  const auto request_in = [](const ScratchFolder& folder, int value) {
    write_file(folder / "v.h", concat("#define V ", value, "\n"));
    return Request{
        .file = write_file(folder / "k.cu", storing("V", "#include \"v.h\"")), .arch = "sm_90", .emit = Emit::ptx};
  };
  EXPECT_EQ(outcome(redis.url(), request_in(here, 1111)), CacheOutcome::miss);
  const CacheOptions with_disk{.folder = there / "cache", .shared = redis.url(), .shared_timeout = 20s};
  EXPECT_EQ(Compiler({with_disk}).compile(request_in(there, 1111)).report().cache, CacheOutcome::shared);
  EXPECT_EQ(Compiler({with_disk}).compile(request_in(there, 1111)).report().cache, CacheOutcome::disk);
  EXPECT_TRUE(has_constant(sharing(redis.url()).compile(request_in(there, 2222)), 2222));
  EXPECT_EQ(redis.keys("*lease*"), "");
}

TEST(SharedCache, ServesAnotherMachineByTheSlice) {
  const RedisServer redis;
  const Image first = sharing(redis.url()).compile(ptx_request(storing("1234")));
  const Image second = sharing(redis.url()).compile_async(ptx_request(storing("1234", "// New."))).get();
  EXPECT_EQ(second.report().cache, CacheOutcome::shared);
  EXPECT_EQ(second.report().cache_key, CacheKey::slice);
  EXPECT_EQ(second.code(), first.code());
}

TEST(SharedCache, CarriesATunedWinnerToAnotherMachine) {
  const RedisServer redis;
  TableSearch search{.cache = {.use_disk = false, .shared = redis.url(), .shared_timeout = 20s},
                     .behaviour = third_is_fastest};
  EXPECT_FALSE(search.run().was_stored);
  const tuner::Winner winner = search.run();
  EXPECT_TRUE(winner.was_stored);
  EXPECT_EQ(winner.request.defines, std::vector<std::string>{"N=3"});
  EXPECT_EQ(winner.image.report().cache, CacheOutcome::shared);
}

TEST(SharedCache, EntriesExpire) {
  const RedisServer redis;
  Compiler({.cache = {.use_disk = false, .shared = redis.url(), .shared_timeout = 20s, .shared_expiry = 500s}})
      .compile(numbered_request(1));
  const std::string names = redis.keys("*");
  ASSERT_EQ(split(names, ' ').size(), 4);  // Each of the two keys has two entries, and no header index is there.
  for (const std::string_view name : split(names, ' ')) EXPECT_NEAR(std::stoi(redis.call({"TTL", name})), 450, 50);
}

TEST(SharedCache, WhatIsDamagedOrMisplacedIsAMissAndIsReplaced) {
  const RedisServer redis;
  for (const std::string_view damage : {"redis.call('SETRANGE', k, 100, 'xx')", "redis.call('SET', k, '')",
                                        "redis.call('DEL', k) redis.call('LPUSH', k, 'x')",
                                        "redis.call('SET', k, redis.call('GET', redis.call('KEYS', '*')[1]))"}) {
    redis.call({"FLUSHALL"});
    outcome(redis.url(), numbered_request(1));
    redis.call({"EVAL", concat("for _, k in ipairs(redis.call('KEYS', '*')) do ", damage, " end"), "0"});
    EXPECT_EQ(outcome(redis.url(), numbered_request(1)), CacheOutcome::miss) << damage;
    EXPECT_EQ(outcome(redis.url(), numbered_request(1)), CacheOutcome::shared) << damage;
  }
}

TEST(SharedCache, LogsIn) {
  const RedisServer redis({"--requirepass", "p@ss/word", "--user", "ci", "on", ">other", "~whittle:*", "+@all"});
  EXPECT_EQ(outcome(redis.url(":p%40ss%2Fword@") + "/3", numbered_request(1)), CacheOutcome::miss);
  EXPECT_EQ(outcome(redis.url("ci:other@") + "/3", numbered_request(1)), CacheOutcome::shared);
  EXPECT_EQ(outcome(redis.url("ci:other@"), numbered_request(1)), CacheOutcome::miss);
  const Finished done =
      whittle_cli({"compile", "-", "--emit", "ptx"}, {"WHITTLE_SHARED_CACHE=" + redis.url(":guess@")}, storing("4321"));
  EXPECT_EQ(done.status, 0);
  EXPECT_EQ(count(done.errors, "WRONGPASS"), 1);
  EXPECT_FALSE(contains(done.errors, "guess"));
}

TEST(SharedCache, ServesTheUsersThatTheManualDescribesAndAReplica) {
  const RedisServer redis({"--repl-diskless-sync-delay", "0"});
  redis.call({"ACL", "SETUSER", "builder", "on", ">pw", "~whittle:*", "+select", "+get", "+getex", "+set", "+eval",
              "+pexpire", "+del"});
  redis.call({"ACL", "SETUSER", "reader", "on", ">pw", "~whittle:*", "+select", "+get"});
  redis.call({"ACL", "SETUSER", "nobody", "on", ">pw", "~whittle:*", "+select"});
  const RedisServer replica({"--replicaof", "127.0.0.1", concat(remote::RedisAddress::parse(redis.url()).port)});
  const CapturedLog log;
  EXPECT_EQ(outcome(redis.url("builder:pw@") + "/3", numbered_request(1)), CacheOutcome::miss);
  ASSERT_TRUE(eventually([&] { return contains(replica.call({"INFO", "keyspace"}), "db3:keys=4,"); }));
  for (const std::string& url : {redis.url("reader:pw@"), replica.url()}) {
    const Compiler compiler = sharing(url + "/3");
    EXPECT_EQ(compiler.compile(numbered_request(2)).report().cache, CacheOutcome::miss) << url;
    EXPECT_EQ(compiler.compile(numbered_request(1)).report().cache, CacheOutcome::shared) << url;
  }
  EXPECT_EQ(log.text(), "");
  EXPECT_EQ(outcome(redis.url("nobody:pw@") + "/3", numbered_request(1)), CacheOutcome::miss);
  EXPECT_TRUE(has_text(log.text(), "NOPERM"));
}

TEST(SharedCache, TriesANewConnectionWhenAnOldOneFallsSilent) {
  const RedisServer redis;
  remote::RedisClient client(remote::RedisAddress::parse(redis.url()), 1s);
  // The old connection gets no answer, as if a balancer had dropped it. The answer comes once a second one asks.
  const std::string first = client.call({"CLIENT", "ID"}).value_or("");
  auto unblocking = std::async(std::launch::async, [&] {
    eventually([&] {
      const std::string clients = redis.call({"CLIENT", "LIST"});
      return contains(clients, "cmd=blmove") && !contains(clients, concat("id=", first, " "));
    });
    redis.call({"LPUSH", "list", "answer", "answer"});
  });
  EXPECT_EQ(client.call({"BLMOVE", "list", "list", "LEFT", "LEFT", "0"}), "answer");
  unblocking.get();
  EXPECT_NE(client.call({"CLIENT", "ID"}), first);
}

TEST(SharedCache, AWrongAddressIsNamedWithoutItsPassword) {
  for (const char* url : {"localhost", "rediss://:secret@h", "redis://:secret@", "redis://:secret@h:99999",
                          "redis://h/x", "redis://:%z@h"}) {
    EXPECT_TRUE(fails_with(ErrorKind::usage, "WHITTLE_SHARED_CACHE", [&] { sharing(url); })) << url;
    EXPECT_FALSE(fails_with(ErrorKind::usage, "secret", [&] { sharing(url); })) << url;
  }
  EXPECT_EQ(remote::RedisAddress::parse("redis://[::1]:7/2").name(), "::1:7");
}

TEST(SharedCache, APasswordMayBePastedAsItIs) {
  const auto parts = [](std::string_view url) {
    const remote::RedisAddress address = remote::RedisAddress::parse(url);
    return concat(address.user, "|", address.password, "|", address.name(), "|", address.database);
  };
  EXPECT_EQ(parts("redis://ci:a/b@c#d?e+f =:[\xC3\xA9]%25@my_cache/2"), "ci|a/b@c#d?e+f =:[\xC3\xA9]%|my_cache:6379|2");
  EXPECT_EQ(parts("valkey://only%3Apassword@h:7/"), "|only:password|h:7|0");
}

TEST(SharedCache, AFrozenServerIsAskedOnceByAWholeMachine) {
  RedisServer redis;
  const ScratchFolder cache;
  const auto connections = [&redis] {
    return std::stoi(std::string(after(redis.call({"INFO", "stats"}), "total_connections_received:")));
  };
  const int before = connections();
  redis.process().signal(SIGSTOP);
  size_t warnings = 0;
  for (int i = 0; i < 3; ++i) {
    const Finished done = whittle_cli({"compile", "-", "--emit", "ptx"},
                                      {"WHITTLE_SHARED_CACHE=" + redis.url(), "WHITTLE_CACHE_DIR=" + cache.path()},
                                      numbered_request(i).source);
    EXPECT_TRUE(has_text(done.output, concat(1000 + i)));
    warnings += count(done.errors, "no answer in 500 ms");
  }
  redis.process().signal(SIGCONT);
  EXPECT_EQ(warnings, 1);
  EXPECT_EQ(connections(), before + 2);  // With this one.
}

TEST(SharedCache, IsUsedAgainAfterARestart) {
  RedisServer redis;
  const Compiler compiler = sharing(redis.url());
  compiler.compile(numbered_request(1));
  redis.restart();
  compiler.compile(numbered_request(2));
  EXPECT_EQ(outcome(redis.url(), numbered_request(2)), CacheOutcome::shared);
}

}  // namespace
}  // namespace whittle::testing
