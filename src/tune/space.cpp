#include "tune/space.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "slice/syntax/lexer.hpp"
#include "support/archive.hpp"
#include "support/text.hpp"

namespace whittle {
namespace tuner {
namespace {

constexpr size_t kMostCombinations = 1'000'000;

void check_sweep(const Sweep& sweep) {
  const std::vector<slice::Lexeme> words = slice::lex(sweep.name);
  if (words.size() != 1 || !words[0].is_identifier() || words[0].text != sweep.name)
    throw Error(ErrorKind::usage, concat("'", sweep.name, "' cannot name a sweep; use a name such as TILE"));
  if (sweep.values.empty()) throw Error(ErrorKind::usage, concat("the sweep ", sweep.name, " has no values"));
  std::set<std::string_view> seen;
  for (const SweepValue& value : sweep.values) {
    if (trim(value.text).empty() || contains(value.text, "\n"))
      throw Error(ErrorKind::usage, concat("each value of the sweep ", sweep.name, " must be one line, and not blank"));
    if (value.text.size() > 1 && value.text[0] == '0' && parse_number<int64_t>(value.text))
      throw Error(ErrorKind::usage, concat("C would read ", sweep.name, "=", value.text, " as octal; leave out the 0"));
    if (!seen.insert(value.text).second)
      throw Error(ErrorKind::usage, concat("the sweep ", sweep.name, " has the value ", value.text, " twice"));
  }
}

size_t count_combinations(const TuneRequest& request) {
  if (request.space.empty()) throw Error(ErrorKind::usage, "the space is empty; give at least one sweep");
  std::set<std::string_view> names;
  for (const std::string& define : request.request.defines) names.insert(before(define, "="));
  size_t count = 1;
  for (const Sweep& sweep : request.space) {
    check_sweep(sweep);
    if (!names.insert(sweep.name).second)
      throw Error(ErrorKind::usage, concat(sweep.name, " is both swept and given otherwise"));
    count *= sweep.values.size();
    if (count > kMostCombinations)
      throw Error(ErrorKind::usage, concat("a space has at most ", kMostCombinations, " combinations"));
  }
  return count;
}

/// Replaces each word of a name expression that names a sweep, and adds those names to `replaced`.
std::string with_values(std::string_view expression, const std::vector<Sweep>& sweeps, const Variant& variant,
                        std::set<std::string_view>& replaced) {
  std::string result;
  size_t copied = 0;
  for (const slice::Lexeme& word : slice::lex(expression)) {
    const auto sweep = std::ranges::find(sweeps, word.text, &Sweep::name);
    if (sweep == sweeps.end() || sweep->is_for_launch_only) continue;
    const auto offset = static_cast<size_t>(word.text.data() - expression.data());
    result += concat(expression.substr(copied, offset - copied), variant.text(sweep->name));
    copied = offset + word.text.size();
    replaced.insert(sweep->name);
  }
  return concat(result, expression.substr(copied));
}

}  // namespace

Space::Space(const TuneRequest& request) : sweeps_(std::make_shared<std::vector<Sweep>>(request.space)) {
  const size_t count = count_combinations(request);
  for (uint32_t index = 0; index < count; ++index) {
    if (!request.constraint || request.constraint(with_index(index))) indices_.push_back(index);
  }
  if (indices_.empty())
    throw Error(ErrorKind::usage, concat("the space is empty: none of its ", count, " variants meets the constraints"));
}

std::vector<size_t> Space::choices_at(size_t position) const {
  std::vector<size_t> choices(sweeps().size());
  size_t rest = indices_.at(position);
  for (size_t i = choices.size(); i-- > 0; rest /= sweeps()[i].values.size())
    choices[i] = rest % sweeps()[i].values.size();
  return choices;
}

Request Space::request_for(Request common, const Variant& variant) const {
  // A template's parameter often has the sweep's name, which a macro of that name would ruin.
  std::set<std::string_view> in_names;
  for (std::string& name : common.kernels) name = with_values(name, sweeps(), variant, in_names);
  for (std::string& name : common.names) name = with_values(name, sweeps(), variant, in_names);
  for (const Sweep& sweep : sweeps()) {
    if (!sweep.is_for_launch_only && !in_names.contains(sweep.name))
      common.defines.push_back(concat(sweep.name, "=", variant.text(sweep.name)));
  }
  return common;
}

Digest Space::digest() const {
  Hasher hasher;
  hasher.add(encode(indices_));
  for (const Sweep& sweep : sweeps()) {
    hasher.add(sweep.name).add(sweep.is_for_launch_only ? 1U : 0U).add(sweep.values.size());
    for (const SweepValue& value : sweep.values) hasher.add(value.text);
  }
  return hasher.finish();
}

std::optional<int64_t> integer_in(std::string_view text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (!text.starts_with("0x") || text.starts_with("0x-")) return parse_number<int64_t>(text);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), value, 16);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace tuner

const std::string& Variant::text(std::string_view name) const {
  size_t rest = index_;
  for (const Sweep& sweep : std::views::reverse(*sweeps_)) {
    if (sweep.name == name) return sweep.values[rest % sweep.values.size()].text;
    rest /= sweep.values.size();
  }
  throw Error(ErrorKind::usage, concat("there is no sweep '", name, "'; the space has ",
                                       join(std::views::transform(*sweeps_, &Sweep::name), ", ")));
}

long long Variant::operator[](std::string_view name) const {  // NOLINT(google-runtime-int)
  if (const std::optional<int64_t> number = tuner::integer_in(text(name))) return *number;
  throw Error(ErrorKind::usage, concat(name, " is '", text(name), "', which is not an integer"));
}

std::string Variant::label() const {
  std::vector<std::string> parts;
  for (const Sweep& sweep : *sweeps_) parts.push_back(concat(sweep.name, "=", text(sweep.name)));
  return join(parts, " ");
}

}  // namespace whittle
