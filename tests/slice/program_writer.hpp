#pragma once

#include <random>
#include <set>
#include <string>
#include <vector>

namespace whittle::testing {

/// Writes a header in which a few names are declared again and again across namespaces, and statements that record
/// what lookup finds. Every use is in a SFINAE probe, so nearly every program compiles, and a wrong slice changes a
/// number.
class ProgramWriter {
 public:
  explicit ProgramWriter(unsigned seed);

  const std::string& header() const { return header_; }
  /// Returns the source of a kernel that makes the first `count` probes.
  std::string source(size_t count) const;

  static constexpr size_t kProbes = 6;

 private:
  bool one_in(unsigned chances) { return random_() % chances == 0; }
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  std::string any_space() { return pick({"", "a", "a::v", "a::detail", "b", "b::detail", "c"}); }
  std::string any_class();
  std::string any_template() { return templates_.empty() ? "::Box" : pick(templates_); }
  /// Returns a name that is new in the namespace, and often taken in others.
  std::string type_name(const std::string& space);
  std::string returning_number();
  /// Each head goes in once for a namespace.
  bool declare(const std::string& space, const std::string& head, const std::string& rest = "");

  void add_declaration();
  void add_class(const std::string& space);
  void add_class_template(const std::string& space);
  void add_alias(const std::string& space);
  void add_specialization();
  void add_function(const std::string& space);
  void add_redeclaration(const std::string& space);
  void add_probe();

  std::mt19937 random_;
  std::string header_;
  std::set<std::string> declared_;
  std::vector<std::string> classes_{"::Root"};
  std::vector<std::string> templates_;
  std::vector<std::pair<std::string, std::string>> functions_;  ///< Each has its namespace and its name.
  std::vector<std::string> probes_;
  int next_ = 100;
};

}  // namespace whittle::testing
