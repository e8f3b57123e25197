#include "image/ptx_compare.hpp"

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace whittle::image {
namespace {

/// The compiler numbers these through the whole unit.
bool is_numbered_label(std::string_view symbol) {
  return symbol.starts_with("$L__") || symbol.starts_with("__local_depot") || symbol.starts_with("prototype_");
}

bool is_numbered_constant(std::string_view symbol) {
  return symbol.starts_with("$str") || symbol.starts_with("__unnamed_") || symbol.starts_with("__const_$");
}

struct CanonicalDefinition {
  PtxDefinition original;
  std::string text;
};

class CanonicalPtx {
 public:
  explicit CanonicalPtx(std::string_view ptx) : definitions_(read_definitions(ptx)) {
    for (const std::string_view line : split(ptx, '\n')) {
      if (trim(line).starts_with(".file"))
        files_[next_symbol(after(line, ".file"), 0)] = before(after(line, "\""), "\"");
    }
    for (const PtxDefinition& definition : definitions_) {
      if (is_numbered_constant(definition.symbol)) constants_[definition.symbol] = after(definition.text, "[");
    }
  }

  /// Returns the definitions by symbol. A numbered constant counts as part of the code that uses it.
  std::map<std::string, CanonicalDefinition> definitions() const {
    std::map<std::string, CanonicalDefinition> result;
    for (const PtxDefinition& definition : definitions_) {
      if (constants_.contains(definition.symbol)) continue;
      result[without_unit_names(std::string(definition.symbol))] = {definition, canonical(definition.text)};
    }
    return result;
  }

 private:
  std::string canonical(std::string_view text) const {
    std::string result;
    std::map<std::string_view, size_t> labels;
    for (const std::string_view whole : split(text, '\n')) {
      const std::string_view line = trim(before(whole, "//"));
      if (line.starts_with(".loc") && !line.starts_with(".local")) {
        result += canonical_location(after(line, ".loc"));
        continue;
      }
      size_t copied = 0;
      for (std::string_view symbol = next_symbol(line, 0); !symbol.empty(); symbol = next_symbol(line, copied)) {
        const auto begin = static_cast<size_t>(symbol.data() - line.data());
        result += line.substr(copied, begin - copied);
        copied = begin + symbol.size();
        if (const auto constant = constants_.find(symbol); constant != constants_.end()) {
          result += constant->second;
        } else if (is_numbered_label(symbol)) {
          result += concat("<label ", labels.try_emplace(symbol, labels.size()).first->second, ">");
        } else {
          result += without_unit_names(std::string(symbol));
        }
      }
      if (!line.empty()) result += concat(line.substr(copied), "\n");
    }
    return result;
  }

  /// "1 20 5, function_name $L__info_string0, inlined_at 1 7 3" gives two files and lines.
  std::string canonical_location(std::string_view operands) const {
    std::string result = ".loc";
    for (const std::string_view place : {operands, after(operands, "inlined_at")}) {
      const std::vector<std::string_view> numbers = split(trim(place), ' ');
      if (numbers.size() < 2) continue;
      const auto file = files_.find(numbers[0]);
      result += concat(" ", file == files_.end() ? numbers[0] : file->second, ":", numbers[1]);
    }
    return result + "\n";
  }

  std::vector<PtxDefinition> definitions_;
  std::map<std::string_view, std::string_view> files_;
  std::map<std::string_view, std::string_view> constants_;
};

std::string describe(const PtxDefinition& definition) {
  return concat(definition.kind == PtxDefinition::Kind::variable ? "variable " : "function ",
                demangle(std::string(definition.symbol)));
}

std::string first_difference(std::string_view stock, std::string_view ours) {
  const auto at = static_cast<size_t>(std::ranges::mismatch(stock, ours).in1 - stock.begin());
  const size_t start = at == 0 ? 0 : stock.rfind('\n', at - 1) + 1;
  constexpr size_t kShown = 120;
  return concat("stock has '", before(stock.substr(start, kShown), "\n"), "' for '",
                before(ours.substr(start, kShown), "\n"), "'");
}

}  // namespace

Verification compare_ptx(std::string_view stock, std::string_view ours,
                         const std::function<bool(const PtxDefinition&)>& may_be_absent, bool allows_more) {
  Verification result;
  auto got = CanonicalPtx(ours).definitions();
  for (const auto& [symbol, wanted] : CanonicalPtx(stock).definitions()) {
    const auto match = got.extract(symbol);
    if (match.empty()) {
      if (!may_be_absent(wanted.original)) result.differences.push_back(describe(wanted.original) + " is missing");
      continue;
    }
    if (wanted.original.kind != PtxDefinition::Kind::variable) ++result.functions;
    if (match.mapped().text == wanted.text) continue;
    result.differences.push_back(
        concat(describe(wanted.original), " differs: ", first_difference(wanted.text, match.mapped().text)));
  }
  if (allows_more) return result;
  for (const auto& extra : got)
    result.differences.push_back(describe(extra.second.original) + " is not in the stock code");
  return result;
}

}  // namespace whittle::image
