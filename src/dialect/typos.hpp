#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "headers/translation_unit.hpp"
#include "slice/symbols/unit.hpp"

// Another dialect can mend an unknown name or a syntax error in device code only through its headers. Searching those
// for the offending words is many times quicker than compiling with them.

namespace whittle::dialect {

struct Typos {
  std::set<std::string> undeclared;  ///< A header could mend these by declaring them.
  std::set<std::string> unexpected;  ///< These stand at a syntax error, which only a macro could mend.
};

/// Returns nothing unless the log's first error is an unknown name or a syntax error in device code. `unit` is null if
/// the source could not be split, and then only a syntax error counts.
std::optional<Typos> find_typos(std::string_view log, const slice::Unit* unit);

/// Searches every header that a source could include, whatever the #if around it. It reads each file once.
class TypoSearch {
 public:
  /// The installation must outlive this object.
  TypoSearch(Typos typos, const toolkit::Installation& installation)
      : typos_(std::move(typos)), installation_(installation) {}

  /// Returns false only if the input is sure to fail too.
  bool may_be_mended_in(const headers::TranslationUnit& input);

  /// Holds what one file says.
  struct Header {
    struct Include {
      std::string name;  ///< This is empty if a macro supplies it.
      bool is_quoted = false;
      bool is_next = false;
    };
    std::vector<Include> includes;
    std::vector<std::string> macros;
    std::multimap<std::string, std::string> expands_to;  ///< This maps a user's macro to each name in its body.
    std::vector<std::string> tested;                     ///< These names stand in conditions.
    bool spells_undeclared = false;
  };

 private:
  const Header* header_at(const std::string& path, bool is_users);

  Typos typos_;
  const toolkit::Installation& installation_;
  std::map<std::string, std::optional<Header>> headers_;
};

}  // namespace whittle::dialect
