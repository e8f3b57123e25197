#include <filesystem>

#include "cache/bundle.hpp"
#include "cache/manifest.hpp"
#include "cache/revision.hpp"
#include "cache/settings.hpp"
#include "helpers.hpp"
#include "support/archive.hpp"

namespace whittle::testing {
namespace {

class Shipping : public ::testing::Test {
 protected:
  /// Lays the same project out under `site`, and compiles it there.
  Image compile_at(const std::string& site, const std::string& expression, CacheOptions cache = {},
                   std::vector<std::string> options = {}) const {
    write_file(folder / site + "/include/v.h", "#include <cuda_fp16.h>\n#define V 1\n");
    write_file(folder / site + "/src/h.h", "#include <v.h>\n");
    cache.folder = folder / site + "/cache";
    return Compiler({.cache = cache})
        .compile({.file = write_file(folder / site + "/src/k.cu", storing(expression, "#include \"h.h\"")),
                  .arch = "sm_90",
                  .include_dirs = {folder / site + "/include"},
                  .options = std::move(options)});
  }
  DiskCache cache_at(const std::string& site) const { return DiskCache({.folder = folder / site + "/cache"}); }

  ScratchFolder folder;
  std::string bundle = folder / "bundle";
};

TEST_F(Shipping, ABundleServesAnotherFolderUnlessThePathIsInTheOutput) {
  const std::string code = compile_at("build", "V").code();
  compile_at("build", "sizeof(__FILE__)");
  compile_at("build", "V", {}, {"-lineinfo"});
  const uint64_t exported = cache_at("build").export_bundle(bundle);
  EXPECT_EQ(cache_at("deployed").import_bundle(bundle), exported);
  std::filesystem::remove_all(folder / "build");
  const Image shipped = compile_at("deployed", "V");
  EXPECT_EQ(shipped.report().cache, CacheOutcome::disk);
  EXPECT_EQ(shipped.code(), code);
  EXPECT_EQ(compile_at("deployed", "sizeof(__FILE__)").report().cache, CacheOutcome::miss);
  EXPECT_EQ(compile_at("deployed", "V", {}, {"-lineinfo"}).report().cache, CacheOutcome::miss);
}

TEST_F(Shipping, ASourceMayMoveWhileTheOnlyPathsInItsCodeAreOfIncludeFolders) {
  const Compiler compiler({.cache = {.memory_bytes = 0, .folder = folder / "cache"}});
  const auto outcome = [&](const std::string& source, const std::string& headers, const char* expression,
                           HeaderMode mode = HeaderMode::sliced) {
    write_file(folder / headers + "/v.h",
               "#define AS_TEXT(x) #x\n#define TEXT(x) AS_TEXT(x)\ninline __device__ int where() { return "
               "__FILE__[threadIdx.x]; }\n");
    const std::string file =
        write_file(folder / source + "/k.cu", storing(expression, mode == HeaderMode::sliced ? "#include <v.h>" : ""));
    return compiler.compile({.file = file, .arch = "sm_90", .header_mode = mode, .include_dirs = {folder / headers}})
        .report()
        .cache;
  };
  EXPECT_EQ(outcome("a", "include", "where()"), CacheOutcome::miss);
  EXPECT_EQ(outcome("b", "include", "where()"), CacheOutcome::disk);
  EXPECT_EQ(outcome("b", "moved", "where()"), CacheOutcome::miss);
  EXPECT_EQ(outcome("a", "include", "where() + sizeof(__FILE__)"), CacheOutcome::miss);
  EXPECT_EQ(outcome("b", "include", "where() + sizeof(__FILE__)"), CacheOutcome::miss);
  EXPECT_EQ(outcome("a", "include", "where() + *TEXT(at __FILE__:1)"), CacheOutcome::miss);
  EXPECT_EQ(outcome("b", "include", "where() + *TEXT(at __FILE__:1)"), CacheOutcome::miss);
  EXPECT_EQ(outcome("a", "include", "1", HeaderMode::stock), CacheOutcome::miss);
  EXPECT_EQ(outcome("b", "include", "1", HeaderMode::stock), CacheOutcome::disk);
}

TEST_F(Shipping, AReadOnlyFolderServesAndIsLeftAlone) {
  compile_at("image", "V");
  const uint64_t files = cache_at("image").stats().files;
  const CacheOptions layered{.read_only_folders = {folder / "image/cache"}};
  EXPECT_EQ(compile_at("container", "V", layered).report().cache, CacheOutcome::disk);
  EXPECT_EQ(compile_at("container", "V + 1", layered).report().cache, CacheOutcome::miss);
  EXPECT_EQ(cache_at("image").stats().files, files);
}

TEST_F(Shipping, ADamagedBundleAddsNothing) {
  const std::string whole = cache::write_bundle(
      {{cache::EntryKind::note, digest_of("a"), "one"}, {cache::EntryKind::note, digest_of("b"), "two"}});
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ 0x10);
    for (const std::string& bytes : {whole.substr(0, i), changed}) {
      ASSERT_TRUE(fails_with(ErrorKind::usage, "nothing was imported", [&] {
        cache_at("x").import_bundle(write_file(bundle, bytes));
      })) << i;
    }
  }
  EXPECT_EQ(cache_at("x").stats().files, 0);
}

// The file was exported by the first release, and every later one must open it.
TEST_F(Shipping, ABundleOfFormatOneOpensWhole) {
  const std::string path = source_path("tests/cache/format1.bundle");
  EXPECT_EQ(cache_at("x").import_bundle(path), 2);
  EXPECT_EQ(cache_at("x").stats().images, 1);
  const std::vector<cache::Entry> entries = cache::read_bundle(path);
  const cache::Manifest manifest = cache::Manifest::from(entries.at(1));
  ASSERT_EQ(manifest.variants.size(), 1);
  EXPECT_EQ(manifest.variants[0].payload, entries[0].key());
  EXPECT_EQ(manifest.variants[0].dependencies.files.at(0).path, "h.h");
}

TEST_F(Shipping, AnImportSaysHowManyImagesAreOfAnotherRevision) {
  const auto import = [this](const std::string& path, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"cache", "import", path});
    return whittle_cli(flags, {"WHITTLE_CACHE_DIR=" + folder / "x/cache"}).output;
  };
  const std::string first_release = source_path("tests/cache/format1.bundle");
  EXPECT_EQ(import(first_release),
            "imported 2 file(s)\n1 image(s) are of an earlier revision and will be compiled again\n");
  EXPECT_TRUE(has_text(import(first_release, {"--json"}), "\"earlier_revision\": 1"));

  const std::string current = cache::image_payload("code");
  const std::string later = concat("REVISION", encode(cache::kResultRevision + 1), "code");
  write_file(bundle, cache::write_bundle({{cache::EntryKind::image, digest_of("a"), current},
                                          {cache::EntryKind::image, digest_of("b"), later}}));
  EXPECT_TRUE(has_text(import(bundle), "\n1 image(s) are of a later revision"));

  const CapturedLog log;
  cache_at("y").import_bundle(first_release);
  EXPECT_TRUE(has_text(log.text(), "1 image(s) are of an earlier revision"));
}

TEST_F(Shipping, TheCommandLineMaintainsTheCache) {
  compile_at("a", "V");
  const auto cache = [this](std::vector<std::string> words) {
    words.insert(words.begin(), "cache");
    return whittle_cli(words, {"WHITTLE_CACHE_DIR=" + folder / "a/cache"}).output;
  };
  EXPECT_TRUE(has_text(cache({"stats", "--json"}), "\"images\": 1,\n  \"indexes\": 1"));
  EXPECT_EQ(cache({"export", bundle}), "exported 8 file(s)\n");
  EXPECT_EQ(cache({"verify"}), "removed 0 damaged file(s)\n");
  EXPECT_EQ(cache({"prune", "--max-size", "1G"}), "removed 0 file(s)\n");
  EXPECT_EQ(cache({"clear"}), "removed 8 file(s)\n");
  EXPECT_EQ(cache({"import", bundle}), "imported 8 file(s)\n");
  EXPECT_EQ(compile_at("a", "V").report().cache, CacheOutcome::disk);
}

TEST(CacheSettings, SizesTakeUnits) {
  EXPECT_EQ(cache::parse_size("4096", ""), 4096);
  EXPECT_EQ(cache::parse_size("1.5 GiB", ""), 3 << 29);
  EXPECT_EQ(cache::parse_size("2mB", ""), 2 << 20);
  EXPECT_TRUE(fails_with(ErrorKind::usage, "X is '-1'", [] { cache::parse_size("-1", "X"); }));
}

}  // namespace
}  // namespace whittle::testing
