#include "slice/emit/wires.hpp"

#include <set>

#include "support/text.hpp"

namespace whittle::slice {
namespace {

constexpr std::string_view kWireName = "whittle_wire_";

/// Returns a condition that is false, but that the compiler cannot judge before it instantiates the piece.
std::string dependent_falsehood(const Unit& unit, const Piece& piece) {
  const std::string_view name = unit.names.spelling(piece.dependent_name);
  if (piece.wire == Wire::assert_on_type) return concat("sizeof(", name, "*) == 0");
  return piece.wire == Wire::assert_on_pack ? concat("sizeof...(", name, ") == ~0U")
                                            : concat("((void)", name, ", false)");
}

/// Stands in for a constructor, a destructor or a virtual function of the host's.
std::string member_placeholder(const Unit& unit, PieceId id) {
  const Piece& member = unit.pieces[id];
  const std::string_view owner = unit.names.spelling(unit.name_of(unit.pieces[member.parent]));
  if (unit.name_of(member) == "~"_w) return concat(member.has(trait::kVirtual) ? "virtual ~" : "~", owner, "() {}");
  if (member.has(trait::kVirtual)) return concat("virtual void __unused", id, "() {}");
  return member.has(trait::kParameters) ? concat("template <class __W> ", owner, "(typename __W::__unused", id, ");")
                                        : concat(owner, "() {}");
}

}  // namespace

std::string wire_for(const Unit& unit, PieceId id) {
  const Piece& piece = unit.pieces[id];
  if (piece.wire == Wire::declaration) return ";";
  if (piece.form == Form::variable)
    return concat(" = {::__whittle_wire<", dependent_falsehood(unit, piece), ", struct ", kWireName, id, ">::value}");
  return concat(" { static_assert(", dependent_falsehood(unit, piece), ", \"", kWireName, id, "\"); }");
}

std::string operand_check_for(const Unit& unit, PieceId id, OperandCheck check) {
  const NameId name = unit.name_of(unit.pieces[id]);
  const bool is_postfix = name == "operator++"_w || name == "operator--"_w;
  const bool is_only_unary = name == "operator!"_w || name == "operator~"_w;
  const bool is_also_unary =
      name == "operator+"_w || name == "operator-"_w || name == "operator*"_w || name == "operator&"_w;
  const auto declaration = [&](std::string_view parameters) {
    // The defaults serve where an operand is a list in braces or a set of overloads, from which nothing is deduced.
    return concat("extern \"C++\" template <class __A = int, class __B = int, class = typename ::",
                  check == OperandCheck::wire ? "__whittle_operand_wire" : kOperandProbe,
                  "<__is_class(__A) || __is_union(__A) || __is_class(__B) || __is_union(__B), ", id,
                  ">::type> __attribute__((device)) void ", unit.names.spelling(name), "(const volatile __A&",
                  parameters, ");");
  };
  return concat(is_postfix || is_only_unary || is_also_unary ? declaration("") : "",
                is_only_unary ? "" : declaration(is_postfix ? ", int" : ", const volatile __B&"));
}

std::string wire_support(const Unit& unit, const Slice& slice) {
  std::set<std::string> declarations;
  for (PieceId id = 0; id < unit.pieces.size(); ++id) {
    if (slice[id].is_wired() && unit.pieces[id].form == Form::variable)
      declarations.insert(
          "template <bool __B, class> struct __whittle_wire { static_assert(__B, \"\"); enum { value }; };\n");
    // Neither of these has a `type`, so the operator that names one is never viable.
    if (slice[id].operand_check == OperandCheck::probe)
      declarations.insert(concat("template <bool, int> struct ", kOperandProbe, " {};\n"));
    if (slice[id].operand_check == OperandCheck::wire)
      declarations.insert(concat("template <bool __B, int ", kWireName,
                                 "> struct __whittle_operand_wire { static_assert(!__B, \"\"); };\n"));
  }
  return join(declarations, "");
}

std::vector<PieceId> find_tripped_wires(const Unit& unit, const Slice& slice, std::string_view log) {
  std::set<PieceId> named;
  for (std::string_view rest = log; contains(rest, kWireName);) {
    rest = after(rest, kWireName);
    if (rest.starts_with('=')) rest.remove_prefix(1);
    named.insert(parse_number<PieceId>(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(kNoPiece));
  }
  // The error for a plain function stands at one of its declarations, which need not be the wired one.
  std::set<std::string_view> positions;
  for (const std::string_view line : split(log, '\n')) {
    if (contains(line, "was referenced but not defined") || contains(line, "was never defined"))
      positions.insert(before(line, "): "));
  }
  std::set<NameId> undefined;
  for (PieceId id = 0; id < slice.size() && !positions.empty(); ++id) {
    const Piece& piece = unit.pieces[id];
    const Location& at = piece.name_location;
    if (!slice[id].is_kept() || piece.form != Form::function || at.file >= unit.files.size()) continue;
    if (positions.contains(concat(unit.files[at.file], "(", at.line))) undefined.insert(unit.name_of(piece));
  }
  std::vector<PieceId> tripped;
  for (PieceId id = 0; id < slice.size(); ++id) {
    const Piece& piece = unit.pieces[id];
    const bool is_undefined = piece.wire == Wire::declaration && !positions.empty() &&
                              (undefined.empty() || undefined.contains(unit.name_of(piece)));
    const bool has_named_wire = slice[id].is_wired() || slice[id].operand_check == OperandCheck::wire;
    if ((slice[id].is_wired() && is_undefined) || (has_named_wire && named.contains(id))) tripped.push_back(id);
  }
  return tripped;
}

std::string placeholder_for(const Unit& unit, PieceId id) {
  if (unit.pieces[id].is_member()) return member_placeholder(unit, id);
  const std::string_view name = unit.names.spelling(unit.name_of(unit.pieces[id]));
  const bool is_unary = name == "operator!" || name == "operator~" || name == "operator++" || name == "operator--" ||
                        name == "operator co_await";
  const std::string parameter = concat("typename __W::__unused", id);
  return concat("extern \"C++\" template <class __W> __attribute__((device)) void ", name, "(", parameter,
                is_unary ? "" : ", " + parameter, ");");
}

}  // namespace whittle::slice
