#pragma once

#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Without types, `a < b` may compare or open template arguments. The parser tries one guess, then the other.
enum class AngleGuess { known_templates, every_name };

/// A place in a range of tokens, which steps over the parts of C++ that declare nothing.
/// After fail() it stands at the end for good, so that every loop over it stops.
class Cursor {
 public:
  Cursor(const Tokens& tokens, const SourceText& source, TokenRange range,
         AngleGuess guess = AngleGuess::known_templates)
      : tokens_(tokens), source_(source), at_(range.begin), end_(range.end), guess_(guess) {}

  NameId peek(TokenIndex ahead = 0) const { return at_ + ahead < end_ ? tokens_[at_ + ahead] : kNoName; }
  TokenIndex position() const { return at_; }
  bool at_end() const { return at_ >= end_; }
  bool failed() const { return failed_; }
  void fail();
  void move_to(TokenIndex i);

  /// Over one token, or over the bracketed group that it opens.
  void step();
  /// Like step(), and also over template arguments.
  void step_balanced();
  bool accept(NameId id);
  void expect(NameId id);
  /// Steps over the group that `opener` starts, and returns what is inside it.
  TokenRange group(NameId opener);
  /// The same for the angle brackets that start here.
  TokenRange template_arguments();
  /// Steps over any attributes, and returns what they say.
  Traits attributes();
  /// Over the operands of `requires`.
  void skip_constraints();
  /// Stops before a `::*`, which makes the name the class of a pointer to member.
  DeclaredName name();

 private:
  bool opens_arguments() const;

  const Tokens& tokens_;
  const SourceText& source_;
  TokenIndex at_;
  TokenIndex end_;
  AngleGuess guess_;
  bool failed_ = false;
};

}  // namespace whittle::slice
