// Stored images outlive a release, so a change that alters any result must raise cache::kResultRevision. These tests
// hold results against the records in tests/compiler/revisions/N/, where N is the revision.
//
// After raising the revision, replace that folder by running the tests with WHITTLE_RECORD_REVISION=1. That never
// overwrites a record, so a changed result cannot be recorded under the old revision. A new case needs no new revision.

#include "cache/revision.hpp"

#include <fcntl.h>

#include <filesystem>

#include "compiler/job.hpp"
#include "headers/embedded.hpp"
#include "helpers.hpp"
#include "image/image_data.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/archive.hpp"

namespace whittle::testing {
namespace {

using Fingerprints = std::map<std::string, std::string>;

std::string fingerprint(const Digest& digest) { return digest.hex().substr(0, 16); }

std::string record_path(std::string_view name) {
  return source_path(concat("tests/compiler/revisions/", cache::kResultRevision, "/", name, ".txt"));
}

bool is_recording() { return !environment("WHITTLE_RECORD_REVISION").empty(); }

void expect_as_recorded(const std::string& path, const Fingerprints& results) {
  std::string record = stamp_of(path) ? read_file(path) : "";
  for (const auto& [name, value] : results) {
    const std::string recorded(before(after("\n" + record, concat("\n", name, " ")), "\n"));
    if (recorded.empty() && is_recording()) {
      write_file(path, record += concat(name, " ", value, "\n"));
    } else if (recorded.empty()) {
      ADD_FAILURE() << name << " is not in " << path << "; run this test with WHITTLE_RECORD_REVISION=1";
    } else {
      EXPECT_EQ(value, recorded) << "the result of " << name << " has changed; raise cache::kResultRevision";
    }
  }
}

/// The source is given as text under a bare name, so that no result depends on where the checkout is.
Request sample_request(const std::string& file) {
  return {.source = read_file(source_path(file)),
          .file = std::string(name_of(file)),
          .arch = "sm_90",
          .emit = Emit::ptx,
          .headers = {{"library.h", read_file(source_path("tests/kernels/lookup/library.h"))}}};
}

std::map<std::string, Request> recorded_requests() {
  std::map<std::string, Request> requests;
  for (const char* folder : {"lookup", "everyday", "speed"}) {
    for (const std::string& file : kernels_in(concat("tests/kernels/", folder)))
      requests[std::string(after(file, "kernels/"))] = sample_request(file);
  }
  const auto variant = [&requests](const char* name, const char* of) -> Request& {
    return requests[name] = requests.at(concat("speed/", of, ".cu"));
  };
  variant("cubin", "bf16_silu").emit = Emit::cubin;
  variant("stock", "saxpy").header_mode = HeaderMode::stock;
  variant("minimal", "saxpy").header_mode = HeaderMode::minimal;
  variant("line-info", "saxpy").options = {"-lineinfo"};
  variant("relocatable", "bf16_silu").options = {"-rdc=true"};
  variant("one-kernel", "many_kernels").kernels = {"sine_float"};
  variant("warning", "saxpy").source += "\n#define DECLARE(x) int x\n__global__ void k() { DECLARE(unused); }\n";
  variant("raw-string", "saxpy").source += "\n__device__ char text[] =\nR\"(a\nb)\";\n";
  variant("fallback", "saxpy").source +=
      "\n#define N 4\n__global__ void k(int* p) { _Pragma(\"unroll N\") while (*p) ++*p; }\n";
  return requests;
}

/// Hashes all that the cache stores of an image, but for the paths of this machine.
Digest digest_of_result(const Image& image, const toolkit::Installation& installation) {
  detail::ImageData data = *image.data();
  data.code_digest = {};
  std::vector<std::string> folders = installation.include_dirs;
  folders.push_back(std::filesystem::current_path());
  for (const std::string& folder : folders) {
    for (size_t at = data.code.find(folder); at != std::string::npos; at = data.code.find(folder, at))
      data.code.replace(at, folder.size(), "<folder>");
  }
  return digest_of(encode(data));
}

/// Hashes the build of NVRTC and the releases of the headers beside it.
Digest toolkit_identity(const toolkit::Installation& installation) {
  Hasher hasher;
  hasher.add(installation.identity);
  for (const std::string& folder : installation.include_dirs) {
    // These define CUDART_VERSION and CCCL_VERSION.
    for (const std::string_view header : {"cuda_runtime_api.h", "cuda/std/__cccl/version.h", "cub/version.cuh"}) {
      if (const std::optional<File> file = File::try_open(path_in(folder, header), O_RDONLY)) hasher.add(file->read());
    }
  }
  return hasher.finish();
}

TEST(Revision, RisesWhenAResultChanges) {
  const toolkit::Installation installation = toolkit::find_installation({});
  const std::string path = record_path("toolkit-" + fingerprint(toolkit_identity(installation)));
  if (!stamp_of(path) && !is_recording()) GTEST_SKIP() << "no results are recorded for this toolkit";
  const Compiler compiler = private_compiler();
  Fingerprints results;
  for (const auto& [name, request] : recorded_requests())
    results[name] = fingerprint(digest_of_result(compiler.compile(request), installation));
  expect_as_recorded(path, results);
}

// These hold with any toolkit. A changed key would make shipped bundles miss, while `cache import` called them current.
TEST(Revision, RisesWhenTheKeyOrAnEmbeddedHeaderChanges) {
  Request request = ptx_request("int x;");
  request.defines = {"N=1"};
  request.kernels = {"k"};
  request.headers = {{"h", "\n"}};
  Fingerprints results{{"key", fingerprint(compiler::Job(request, {}).key())}};
  Hasher tokens;
  for (const auto& [name, text] : headers::embedded_headers()) {
    tokens.add(name);
    for (const slice::Lexeme& word : slice::lex(text)) tokens.add(word.text);
  }
  results["embedded-headers"] = fingerprint(tokens.finish());
  expect_as_recorded(record_path("any-toolkit"), results);
}

}  // namespace
}  // namespace whittle::testing
