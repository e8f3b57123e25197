#include "expression.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"
#include "tune/space.hpp"

namespace whittle::cli {

struct Expression::Node {
  enum class Kind { value, sweep, operation };

  Kind kind;
  std::string text;  ///< This is the value, the sweep's name, or the operator or function.
  std::vector<Node> operands{};
};

namespace {

using Node = Expression::Node;

/// This also bounds how deeply an expression nests.
constexpr size_t kMostTokens = 500;

/// The message completes one that names the flag.
struct BadExpression : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Returns 0 for a token that is no binary operator.
int precedence_of(std::string_view token) {
  static const std::map<std::string_view, int> kLevels{
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {"<=", 7},
      {">", 7},  {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
  const auto level = kLevels.find(token);
  return level == kLevels.end() ? 0 : level->second;
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const std::vector<Sweep>& sweeps) : sweeps_(sweeps) {
    for (const slice::Lexeme& lexeme : slice::lex(text)) {
      // The lexer keeps each `>` apart, since it may close a template.
      const bool continues = !tokens_.empty() && tokens_.back() == ">" && tokens_.back().end() == lexeme.text.begin();
      if (continues && (lexeme.text == ">" || lexeme.text == "=")) {
        tokens_.back() = {tokens_.back().begin(), lexeme.text.end()};
      } else {
        tokens_.push_back(lexeme.text);
      }
    }
    if (tokens_.size() > kMostTokens) throw BadExpression(concat("it has more than ", kMostTokens, " tokens"));
  }

  std::vector<Node> whole_list() {
    std::vector<Node> nodes = list();
    if (at_ != tokens_.size()) fail("an operator");
    return nodes;
  }

 private:
  std::string_view peek() const { return at_ < tokens_.size() ? tokens_[at_] : ""; }
  bool take(std::string_view token) { return peek() == token && ++at_ != 0; }
  void expect(std::string_view token) {
    if (!take(token)) fail(concat("'", token, "'"));
  }
  [[noreturn]] void fail(std::string_view wanted) const {
    throw BadExpression(
        concat(wanted, " is missing ", peek().empty() ? "at its end" : concat("before '", peek(), "'")));
  }

  std::vector<Node> list() {
    std::vector<Node> nodes{conditional()};
    while (take(",")) nodes.push_back(conditional());
    return nodes;
  }

  Node conditional() {
    Node condition = binary(1);
    if (!take("?")) return condition;
    Node chosen = conditional();
    expect(":");
    return {Node::Kind::operation, "?", {std::move(condition), std::move(chosen), conditional()}};
  }

  Node binary(int lowest) {
    Node left = operand();
    while (precedence_of(peek()) >= lowest) {
      const std::string operation(tokens_[at_++]);
      left = {Node::Kind::operation, operation, {std::move(left), binary(precedence_of(operation) + 1)}};
    }
    return left;
  }

  Node operand() {
    const Node zero{Node::Kind::value, "0"};
    if (take("-")) return {Node::Kind::operation, "-", {zero, operand()}};
    if (take("!")) return {Node::Kind::operation, "==", {zero, operand()}};
    if (take("~")) return {Node::Kind::operation, "^", {{Node::Kind::value, "-1"}, operand()}};
    if (take("+")) return operand();
    if (take("(")) {
      Node inner = conditional();
      expect(")");
      return inner;
    }
    if (peek().empty() || (std::isalnum(static_cast<unsigned char>(peek()[0])) == 0 && peek()[0] != '_'))
      fail("a value");
    const std::string word(tokens_[at_++]);
    return take("(") ? call(word) : name_or_number(word);
  }

  Node call(const std::string& function) {
    Node node{Node::Kind::operation, function, list()};
    expect(")");
    if ((function != "ceil_div" && function != "min" && function != "max") || node.operands.size() != 2)
      throw BadExpression("the functions are ceil_div, min and max, each of two values");
    return node;
  }

  Node name_or_number(const std::string& word) const {
    if (std::ranges::count(sweeps_, word, &Sweep::name) != 0) return {Node::Kind::sweep, word};
    const auto has_word = [&](const Sweep& sweep) {
      return std::ranges::count(sweep.values, word, &SweepValue::text) != 0;
    };
    if (tuner::integer_in(word) || std::ranges::any_of(sweeps_, has_word)) return {Node::Kind::value, word};
    throw BadExpression(concat(
        "'", word, "' is not an integer",
        sweeps_.empty() ? "" : ", nor one of the sweeps " + join(std::views::transform(sweeps_, &Sweep::name), ", ")));
  }

  const std::vector<Sweep>& sweeps_;
  std::vector<std::string_view> tokens_;
  size_t at_ = 0;
};

int64_t calculate(std::string_view operation, int64_t left, int64_t right) {
  __extension__ using Wide = __int128;  // No operation on two 64-bit values overflows this.
  using Operation = Wide (*)(Wide, Wide);
  static const std::map<std::string_view, Operation> kOperations{
      {"+", [](Wide a, Wide b) { return a + b; }},
      {"-", [](Wide a, Wide b) { return a - b; }},
      {"*", [](Wide a, Wide b) { return a * b; }},
      {"/", [](Wide a, Wide b) { return a / b; }},
      {"%", [](Wide a, Wide b) { return a % b; }},
      {"ceil_div", [](Wide a, Wide b) { return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0); }},
      {"min", [](Wide a, Wide b) { return std::min(a, b); }},
      {"max", [](Wide a, Wide b) { return std::max(a, b); }},
      {"&", [](Wide a, Wide b) { return a & b; }},
      {"|", [](Wide a, Wide b) { return a | b; }},
      {"^", [](Wide a, Wide b) { return a ^ b; }},
      {"<<", [](Wide a, Wide b) { return a << b; }},
      {">>", [](Wide a, Wide b) { return a >> b; }},
      {"<", [](Wide a, Wide b) { return Wide{a < b ? 1 : 0}; }},
      {"<=", [](Wide a, Wide b) { return Wide{a <= b ? 1 : 0}; }},
      {">", [](Wide a, Wide b) { return Wide{a > b ? 1 : 0}; }},
      {">=", [](Wide a, Wide b) { return Wide{a >= b ? 1 : 0}; }}};
  if (right == 0 && (operation == "/" || operation == "%" || operation == "ceil_div"))
    throw BadExpression("it divides by zero");
  if ((right < 0 || right > 63) && (operation == "<<" || operation == ">>"))
    throw BadExpression(concat("it shifts by ", right, " bits"));
  const Wide result = kOperations.at(operation)(left, right);
  if (result != static_cast<int64_t>(result)) throw BadExpression("it overflows 64 bits");
  return static_cast<int64_t>(result);
}

int64_t number_of(const Node& node, const Variant& variant);

std::string text_of(const Node& node, const Variant& variant) {
  if (node.kind == Node::Kind::operation) return concat(number_of(node, variant));
  const std::string& text = node.kind == Node::Kind::sweep ? variant.text(node.text) : node.text;
  const std::optional<int64_t> number = tuner::integer_in(text);
  return number ? concat(*number) : text;
}

int64_t number_of(const Node& node, const Variant& variant) {
  if (node.kind != Node::Kind::operation) {
    const std::string& text = node.kind == Node::Kind::sweep ? variant.text(node.text) : node.text;
    if (const std::optional<int64_t> number = tuner::integer_in(text)) return *number;
    throw BadExpression(concat("'", text, "' is not an integer"));
  }
  const auto operand = [&](size_t i) { return number_of(node.operands[i], variant); };
  if (node.text == "?") return operand(operand(0) != 0 ? 1 : 2);
  if (node.text == "&&") return operand(0) != 0 && operand(1) != 0 ? 1 : 0;
  if (node.text == "||") return operand(0) != 0 || operand(1) != 0 ? 1 : 0;
  if (node.text != "==" && node.text != "!=") return calculate(node.text, operand(0), operand(1));
  return (text_of(node.operands[0], variant) == text_of(node.operands[1], variant)) == (node.text == "==") ? 1 : 0;
}

}  // namespace

std::vector<Expression> Expression::read_list(std::string_view text, std::string_view flag,
                                              const std::vector<Sweep>& sweeps) {
  const std::string origin = concat(flag, " is '", text, "'");
  try {
    std::vector<Expression> expressions;
    for (Node& node : ExpressionParser(text, sweeps).whole_list())
      expressions.push_back({std::make_shared<Node>(std::move(node)), origin});
    return expressions;
  } catch (const BadExpression& problem) {
    throw Error(ErrorKind::usage, concat(origin, ", and ", problem.what()));
  }
}

Expression Expression::read(std::string_view text, std::string_view flag, const std::vector<Sweep>& sweeps) {
  const std::vector<Expression> list = read_list(text, flag, sweeps);
  if (list.size() != 1) throw Error(ErrorKind::usage, concat(list[0].origin_, ", and must be one expression"));
  return list[0];
}

int64_t Expression::evaluate(const Variant& variant) const {
  try {
    return number_of(*root_, variant);
  } catch (const BadExpression& problem) {
    const std::string label = variant.label();
    throw Error(ErrorKind::usage, concat(origin_, ", and ", problem.what(), label.empty() ? "" : " for ", label));
  }
}

}  // namespace whittle::cli
