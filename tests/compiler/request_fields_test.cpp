#include "compiler/request_fields.hpp"

#include <set>

#include "compiler/job.hpp"
#include "helpers.hpp"
#include "support/archive.hpp"

namespace whittle::testing {
namespace {

/// Returns a plain request, and for each field a request that differs from that one only there.
std::map<std::string, Request> varied_requests(const ScratchFolder& folder) {
  const Request plain{.source = "int x;", .arch = "sm_90"};
  std::map<std::string, Request> requests;
  const auto vary = [&](const char* field) -> Request& { return requests[field] = plain; };
  vary("");
  vary("source").source = "int y;";
  vary("file").file = "k.cu";
  vary("kernels").kernels = {"k"};
  vary("names").names = {"k"};
  vary("arch").arch = "sm_80";
  vary("emit").emit = Emit::ptx;
  vary("header_mode").header_mode = HeaderMode::stock;
  vary("headers").headers = {{"h", "\n"}};
  vary("include_dirs").include_dirs = {"/include"};
  vary("defines").defines = {"N"};
  vary("options").options = {"-w"};
  vary("strict").strict = true;
  vary("as_nvcc").as_nvcc = true;
  vary("exact_header").exact_header =
      write_file(folder / "exact.h", "// Whittle exact header, format 1\n// Options: \"-arch=sm_90\"\n");
  return requests;
}

TEST(RequestFields, EachChangesBothKeysAndReachesAWorker) {
  const ScratchFolder folder;
  const std::map<std::string, Request> requests = varied_requests(folder);
  compiler::for_each_field(requests.at(""), [&](compiler::RequestField field, const auto& /*value*/) {
    EXPECT_TRUE(requests.contains(std::string(field.name))) << "add " << field.name << " to varied_requests";
  });
  std::set<std::string> keys;
  for (const auto& [field, request] : requests) {
    const Digest memory_key = compiler::request_key(request, {});
    EXPECT_TRUE(keys.insert(memory_key.hex()).second) << field;
    EXPECT_TRUE(keys.insert(compiler::Job(request, {}).key().hex()).second) << field;
    EXPECT_EQ(compiler::request_key(decode<Request>(encode(request)).value_or(Request()), {}), memory_key) << field;
  }
}

TEST(RequestFields, ADefaultRequestSetsNone) {
  std::string set;
  compiler::for_each_field_that_is_set(
      {}, [&set](compiler::RequestField field, const auto& /*value*/) { set += field.name; });
  EXPECT_EQ(set, "");
}

}  // namespace
}  // namespace whittle::testing
