#include <filesystem>
#include <random>

#include "compiler/job.hpp"
#include "image/ptx_compare.hpp"
#include "servers.hpp"

// One request must give one result, whether it is compiled here, found in a cache, or sent to a server or the drop-in.

namespace whittle::testing {
namespace {

namespace fs = std::filesystem;

/// A project whose headers share a few names across several folders. Each header counts how often it is read.
class RandomProject {
 public:
  explicit RandomProject(unsigned seed) : random_(seed) {
    for (const char* folder : kFolders) fs::create_directories(root_ / folder);
    fs::create_directory_symlink("../j", root_ / "src/link");
    // A search always ends in this folder at the latest.
    for (const char* name : kNames) write_file(root_ / concat("last/", name, ".h"), header_counting_in(0));
    for (int i = 0; i < 9; ++i) change();
    std::string prelude = "#define TEXT(x) #x\n#define QUOTED(x) TEXT(x)\n#define HAS(x) __has_include(x)\n";
    for (int i = 0; i < 3; ++i) prelude += directive(0);
    std::string body;
    for (size_t i = 0; i < kCounters; ++i)
      body += concat("#ifdef READ_", i, "\nout[", i, "] = READ_", i, ";\n#endif\n");
    request_.source = concat(prelude, "__global__ void k(int* out) {\n", body, "}\n");
    request_.file = write_file(root_ / "src/k.cu", request_.source);
    request_.include_dirs = {root_ / "i", root_ / "j", root_ / "i/sub", root_ / "absent"};
    std::ranges::shuffle(request_.include_dirs, random_);
    request_.include_dirs.push_back(root_ / "last");
    if (seed % 2 == 0) {
      request_.file = "src/k.cu";
      for (std::string& folder : request_.include_dirs) folder = fs::path(folder).lexically_relative(root_.path());
    }
    if (pick(4) == 0) request_.options = {pick(2) == 0 ? "-lineinfo" : "-rdc=true"};
  }

  const Request& request() const { return request_; }

  /// Removes one header, or replaces it by a new one, or by a link to or a copy of another of its name.
  void change() {
    const size_t level = pick(kNames.size());
    const auto any_path = [&] {
      return root_ / concat(kFolders.at(pick(kFolders.size())), "/", kNames.at(level), ".h");
    };
    const std::string path = any_path();
    const std::string other = any_path();
    // A link that leads to itself would be an error of another kind.
    const bool has_other = other != path && fs::is_regular_file(fs::symlink_status(other));
    fs::remove(path);
    const size_t kind = pick(7);
    if (kind == 0) return;
    if (kind == 1 && has_other) return fs::create_symlink(other, path);
    if (kind == 2 && has_other) return fs::create_hard_link(other, path);
    if (kind == 3 && has_other) return static_cast<void>(fs::copy_file(other, path));
    std::string text = header_counting_in(next_counter());
    for (size_t i = pick(3); i > 0 && level + 1 < kNames.size(); --i) text += directive(level + 1);
    if (pick(4) == 0) text += concat("#include_next <", kNames.at(level), ".h>\n");
    write_file(path, text);
  }

 private:
  static constexpr std::array kFolders{"src", "src/x", "i", "i/sub", "j"};
  static constexpr std::array kNames{"a", "b", "c"};
  static constexpr size_t kCounters = 48;

  size_t pick(size_t count) { return random_() % count; }
  size_t next_counter() { return 1 + counters_++ % (kCounters - 1); }

  static std::string count_in(size_t counter) {
    const std::string name = concat("READ_", counter);
    return concat("#ifdef ", name, "\n#undef ", name, "\n#define ", name, " 2\n#else\n#define ", name, " 1\n#endif\n");
  }

  std::string header_counting_in(size_t counter) { return (pick(2) == 0 ? "#pragma once\n" : "") + count_in(counter); }

  /// A header names only later ones, so that no include is endless.
  std::string directive(size_t least_level) {
    const std::string stem = kNames.at(least_level + pick(kNames.size() - least_level));
    constexpr std::array kPrefixes{"", "../", "./", "x/", "sub/", "link/", "link/../i/", "../i/sub/../", "sub//"};
    const std::string path = concat(kPrefixes.at(pick(kPrefixes.size())), stem, ".h");
    const std::string operand = pick(2) == 0 ? concat('"', path, '"') : concat("<", path, ">");
    const std::string macro = concat("NAME_", macros_++);
    switch (pick(8)) {
      case 0:
        return concat("#include \"", stem, ".h\"\n");
      case 1:
        return concat("#include <", stem, ".h>\n");
      case 2:
        return concat("#define ", macro, pick(2) == 0 ? concat(" \"", stem, ".h\"") : concat(" <", stem, ".h>"),
                      "\n#include ", macro, "\n");
      case 3:
        return concat("#include QUOTED(", stem, ".h)\n");
      case 4:
        return concat("#if __has_include(", operand, ")\n", count_in(next_counter()), "#endif\n");
      case 5:
        return concat("#define ", macro, " ", stem, "\n#if HAS(<sub/", pick(4) == 0 ? macro : stem, ".h>)\n",
                      count_in(next_counter()), "#endif\n");
      default:
        return concat("#if __has_include(", operand, ")\n#include ", operand, "\n#endif\n");
    }
  }

  std::mt19937 random_;
  ScratchFolder root_;
  WorkingFolder inside_{root_.path()};
  Request request_{.arch = "compute_90", .emit = Emit::ptx, .strict = true};
  size_t counters_ = 0;
  size_t macros_ = 0;
};

// WHITTLE_TEST_SEEDS=1000 makes a long run of it.
TEST(Routes, RandomLayoutsOfHeadersGiveEqualCode) {
  const unsigned seeds = parse_number<unsigned>(environment("WHITTLE_TEST_SEEDS")).value_or(12);
  const toolkit::Installation installation = toolkit::find_installation({});
  toolkit::Installation drop_in = installation;
  drop_in.library = program_path("libwhittle-nvrtc.so");
  const Server server;
  const ScratchFolder caches;
  const Compiler in_memory = private_compiler();
  const Compiler without_nvrtc = server.client();
  const std::vector<std::pair<const char*, std::function<Image(const Request&)>>> routes{
      {"here", [](const Request& r) { return private_compiler().compile(r); }},
      {"memory", [&](const Request& r) { return in_memory.compile(r); }},
      {"disk", [&](const Request& r) { return Compiler({.cache = {.folder = caches / "own"}}).compile(r); }},
      {"server, without NVRTC", [&](const Request& r) { return without_nvrtc.compile(r); }},
      {"server", [&](const Request& r) {
         return Compiler({.cache = {.folder = caches / "client"}, .server = server.address()}).compile(r);
       }}};
  std::map<std::string, unsigned> hits;
  unsigned steps = 0;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    RandomProject project(seed);
    for (int step = 0; step < 5; ++step, ++steps, project.change()) {
      const Request& request = project.request();
      const toolkit::Program program = compiler::Job(request, installation).input.stock_program();
      const toolkit::ProgramOutput stock = toolkit::Nvrtc::load(installation).compile(program);
      ASSERT_TRUE(stock.succeeded()) << seed << stock.log;
      const auto differences = [&stock](const std::string& ptx) {
        return join(image::compare_ptx(stock.ptx, ptx, is_builtin_constant).differences, "\n");
      };
      const toolkit::ProgramOutput replaced = toolkit::Nvrtc::load(drop_in).compile(program);
      ASSERT_EQ(differences(replaced.ptx), "") << "drop-in, seed " << seed << ", step " << step;
      ASSERT_EQ(replaced.log, stock.log) << "drop-in, seed " << seed << ", step " << step;
      for (const auto& [route, compile] : routes) {
        const Image image = compile(request);
        ASSERT_EQ(differences(image.code()), "") << route << ", seed " << seed << ", step " << step;
        hits[route] += image.report().cache_key == CacheKey::source && image.report().site == Site::caller ? 1U : 0U;
      }
    }
  }
  // Caches that stored nothing would pass all the rest.
  for (const char* route : {"memory", "disk", "server", "server, without NVRTC"})
    EXPECT_GT(hits[route], steps / 6) << route;
}

}  // namespace
}  // namespace whittle::testing
