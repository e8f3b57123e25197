#include "batch.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "support/text.hpp"
#include "sweep_flag.hpp"
#include "terminal.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

constexpr size_t kMostVariants = 65536;

std::string as_file_name(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '=' && c != '.' && c != '-' && c != '+'; }, '_');
  return text;
}

}  // namespace

std::vector<BatchItem> expand_batch(const Request& common, const std::vector<std::string>& files,
                                    const std::vector<std::string>& sweeps) {
  std::vector<BatchItem> variants;
  for (const std::string& file : files) {
    Request request = common;
    request.file = file;
    request = with_standard_input(std::move(request));
    variants.push_back({request, {}, request.file, std::filesystem::path(request.file).stem()});
  }
  std::set<std::string, std::less<>> defined;
  for (const std::string& define : common.defines) defined.emplace(before(define, "="));
  for (const std::string& text : sweeps) {
    const Sweep sweep = read_sweep(text);
    if (!defined.emplace(sweep.name).second)
      throw Error(ErrorKind::usage, concat(sweep.name, " is both swept and given otherwise"));
    if (variants.size() * sweep.values.size() > kMostVariants)
      throw Error(ErrorKind::usage, concat("a sweep has at most ", kMostVariants, " variants"));
    for (const BatchItem& base : std::exchange(variants, {})) {
      for (const SweepValue& value : sweep.values) {
        const std::string definition = concat(sweep.name, "=", value.text);
        BatchItem& variant = variants.emplace_back(base);
        variant.request.defines.push_back(definition);
        variant.swept.push_back(definition);
        variant.label += " " + definition;
        variant.stem += "." + as_file_name(definition);
      }
    }
  }
  std::map<std::string_view, std::string_view> labels;
  for (const BatchItem& variant : variants) {
    if (const auto [other, is_new] = labels.emplace(variant.stem, variant.label); !is_new)
      throw Error(ErrorKind::usage,
                  concat("'", other->second, "' and '", variant.label, "' would have the same output"));
  }
  return variants;
}

}  // namespace whittle::cli
