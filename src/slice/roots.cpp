#include "slice/roots.hpp"

#include <algorithm>

#include "slice/list_index.hpp"

namespace whittle::slice {
namespace {

bool is_users(const Piece& piece) { return piece.origin >= Origin::user; }

bool is_external_function(const Piece& piece) {
  return piece.form == Form::function && piece.has(trait::kDefinition) &&
         !piece.has(trait::kTemplate | trait::kInline | trait::kStatic);
}

bool defines_variable(const Piece& piece) {
  if (piece.has(trait::kTemplate) || (piece.has(trait::kExtern) && !piece.has(trait::kDefinition))) return false;
  return piece.form == Form::variable || (piece.form == Form::function && piece.has(trait::kMaybeVariable));
}

bool in_unnamed_namespace(const Unit& unit, ScopeId scope) {
  for (; scope != kGlobalScope; scope = unit.scopes[scope].parent) {
    if (unit.scopes[scope].name == kNoName) return true;
  }
  return false;
}

class RootFinder {
 public:
  RootFinder(const Unit& unit, const Policy& policy)
      : unit_(unit), policy_(policy), drops_kernels_(policy.only_named_kernels && names_a_kernel()) {}

  std::vector<Rule> run() const {
    std::vector<Rule> rules(unit_.pieces.size());
    std::ranges::transform(unit_.pieces, rules.begin(), [this](const Piece& piece) { return rule_for(piece); });
    add_unit_namers(rules);
    add_instantiators(rules);
    if (drops_kernels_) add_fellow_callers(rules);
    return rules;
  }

 private:
  /// A request for variables alone leaves the kernels in.
  bool names_a_kernel() const {
    std::vector<bool> is_kernel(unit_.names.size());
    for (const Piece& piece : unit_.pieces) {
      if (piece.has(trait::kKernel)) is_kernel[unit_.name_of(piece)] = true;
      if (piece.form != Form::name_expression) continue;
      if (std::ranges::any_of(unit_.mentions_of(piece), [&](Mention m) { return is_kernel[m.name]; })) return true;
    }
    return false;
  }

  bool is_left_out(const Piece& piece) const {
    return (drops_kernels_ && piece.has(trait::kKernel)) || (policy_.omits_host_code && is_host_code(piece, policy_));
  }

  /// Roots that a file for nvcc may hold for its host code alone.
  bool may_be_the_hosts(const Piece& piece) const {
    if (piece.form == Form::namespace_link) return piece.has(trait::kDangling);
    if (piece.form == Form::opaque) return piece.origin == Origin::toolkit;
    return piece.form == Form::type && piece.has(trait::kInstantiation) && !policy_.emits_external_functions;
  }

  Rule rule_for(const Piece& piece) const {
    if (piece.form == Form::scope_open || piece.form == Form::scope_close || is_left_out(piece)) return Rule::dropped;
    if (piece.form == Form::name_expression) return Rule::name_expression;
    if (policy_.omits_host_code && may_be_the_hosts(piece)) return Rule::dropped;
    if (piece.form == Form::namespace_link) return Rule::namespace_link;
    if (piece.form == Form::opaque) return Rule::not_understood;
    if (piece.has(trait::kRetained)) return Rule::retained;
    if (policy_.emits_external_functions && is_users(piece) && piece.has(trait::kStaticLocal) && !is_templated(piece)) {
      return Rule::external_function;
    }
    if (piece.has(trait::kStaticData) && piece.keeps_unused_variables() && !is_templated(piece) && !policy_.omits_host_code) return Rule::variable;
    if (piece.is_member()) return Rule::dropped;
    if (piece.origin == Origin::main && (!policy_.omits_host_code || piece.has(trait::kDevice))) return Rule::main_file;
    if (piece.has(trait::kKernel) && (!piece.has(trait::kTemplate) || piece.origin == Origin::main)) return Rule::kernel;
    if (piece.has(trait::kInstantiation) && !piece.has(trait::kExtern)) return Rule::explicit_instantiation;
    if (defines_variable(piece) && is_emitted(piece)) return Rule::variable;
    if (piece.form == Form::assertion && is_users(piece)) return Rule::assertion;
    if (policy_.emits_external_functions && is_external_function(piece)) return Rule::external_function;
    if (piece.origin == Origin::resident || unit_.name_of(piece) == "initializer_list"_w) {
      // Only the compiler's own. A library's class of this name is found as any other is.
      if (piece.origin <= Origin::builtin || piece.form == Form::type) return Rule::language_support;
    }
    return Rule::dropped;
  }

  bool is_emitted(const Piece& variable) const {
    if (policy_.omits_host_code) return variable.has(trait::kDevice) && variable.keeps_unused_variables();
    return variable.form == Form::variable ? variable.keeps_unused_variables() : is_users(variable);
  }

  bool is_templated(const Piece& piece) const {
    return piece.has(trait::kTemplate) || (piece.is_member() && is_templated(unit_.pieces[piece.parent]));
  }

  /// NVRTC names unnamed namespaces and static symbols after the first definition that has external linkage.
  void add_unit_namers(std::vector<Rule>& rules) const {
    for (const Form form : {Form::function, Form::variable}) {
      const auto first = std::ranges::find_if(unit_.pieces, [&](const Piece& piece) {
        const bool defines = form == Form::function ? is_external_function(piece)
                                                    : defines_variable(piece) && piece.has(trait::kDevice) &&
                                                          !piece.has(trait::kStatic | trait::kInline | trait::kConst);
        return piece.form == form && defines && !piece.is_member() && !is_left_out(piece) &&
               !in_unnamed_namespace(unit_, piece.scope);
      });
      const auto id = static_cast<size_t>(first - unit_.pieces.begin());
      if (id < rules.size() && rules[id] == Rule::dropped) rules[id] = Rule::names_the_unit;
    }
  }

  /// Instantiating such a template leaves a trace in the output even where the code that did it is unused.
  bool instantiation_has_effect(const Piece& piece) const {
    if (!is_templated(piece) || piece.origin == Origin::main) return false;
    if (piece.has(trait::kKernel)) return !drops_kernels_;
    const bool has_variable = (piece.form == Form::variable && (piece.has(trait::kDevice) || policy_.device_is_default)) ||
                              (piece.has(trait::kStaticData) && !policy_.omits_host_code) ||
                              (policy_.emits_external_functions && piece.has(trait::kStaticLocal));
    return is_users(piece) && (has_variable || piece.has(trait::kDefinesFriend));
  }

  static constexpr uint32_t kSpells = 0;
  static constexpr uint32_t kLooksUp = 1;
  static constexpr uint32_t kInstantiates = 2;

  /// For each name, the pieces that mention it: four times the piece's id, plus one of the above.
  ListIndex index_users() const {
    return {unit_.names.size(), [this](const auto& add) {
      for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
        for (const Mention mention : unit_.mentions_of(unit_.pieces[id])) {
          const uint32_t how = (mention.use & Mention::kAtOnce) != 0 ? kInstantiates : kLooksUp;
          add(mention.name, 4 * id + (mention.use == 0 ? kSpells : how));
        }
      }
    }};
  }

  /// A function that is not inlined is optimised for all its callers together, so none of them may go.
  void add_fellow_callers(std::vector<Rule>& rules) const {
    std::vector<PieceId> callers;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (is_users(unit_.pieces[id]) && unit_.pieces[id].has(trait::kNoInline)) callers.push_back(id);
    }
    if (callers.empty()) return;
    const ListIndex users = index_users();
    std::vector<bool> seen(unit_.names.size());
    bool is_wanted = false;
    for (size_t next = 0; next < callers.size(); ++next) {
      const Piece& piece = unit_.pieces[callers[next]];
      is_wanted |= piece.form == Form::name_expression;
      for (const NameId name : unit_.list(piece.declared)) {
        if (seen[name]) continue;
        seen[name] = true;
        for (const uint32_t user : users[name]) {
          if (is_users(unit_.pieces[user / 4])) callers.push_back(user / 4);
        }
      }
    }
    for (const PieceId id : callers) {
      if (is_wanted && unit_.pieces[id].has(trait::kKernel) && rules[id] == Rule::dropped) rules[id] = Rule::fellow_caller;
    }
  }

  /// Keeps each piece whose mere parsing may, through any chain of templates, instantiate one with an effect.
  void add_instantiators(std::vector<Rule>& rules) const {
    std::vector<PieceId> pending;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (instantiation_has_effect(unit_.pieces[id])) pending.push_back(id);
    }
    if (pending.empty()) return;
    const ListIndex users = index_users();
    std::vector<bool> seen(unit_.names.size());
    while (!pending.empty()) {
      const Piece& piece = unit_.pieces[pending.back()];
      pending.pop_back();
      if (piece.is_member()) pending.push_back(piece.parent);
      // What is no template has done its instantiating already. An alias leaves that to its users.
      if (piece.is_member() || (!is_templated(piece) && piece.form != Form::alias && piece.form != Form::type)) continue;
      for (const NameId name : unit_.list(piece.declared)) {
        if (seen[name]) continue;
        seen[name] = true;
        for (const uint32_t user : users[name]) {
          const PieceId id = user / 4;
          if (user % 4 == kSpells) continue;
          if (!is_users(unit_.pieces[id]) && is_users(piece)) continue;  // The toolkit does not know the user's names.
          if (is_left_out(unit_.pieces[id])) continue;
          if (user % 4 == kInstantiates && rules[id] == Rule::dropped) rules[id] = Rule::instantiates;
          pending.push_back(id);
        }
      }
    }
  }

  const Unit& unit_;
  const Policy& policy_;
  bool drops_kernels_;
};

}  // namespace

std::vector<Rule> find_roots(const Unit& unit, const Policy& policy) { return RootFinder(unit, policy).run(); }

bool is_host_code(const Piece& piece, const Policy& policy) {
  if (piece.origin < Origin::toolkit || piece.has(trait::kDevice | trait::kKernel)) return false;
  if (policy.device_is_default && !piece.has(trait::kHost)) return false;
  if (piece.form == Form::variable) return !piece.has(trait::kConst) && !piece.has(trait::kQualified | trait::kTemplate) && !piece.is_member();
  return piece.form == Form::function && is_host_function(piece.traits, piece.is_member());
}

}  // namespace whittle::slice
