#include "slice/roots.hpp"

#include <algorithm>

#include "slice/list_index.hpp"
#include "support/text.hpp"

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
    add_instantiators(Trace::code, rules);
    add_instantiators(Trace::constant, rules);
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
    if (piece.has(trait::kStaticData) && piece.keeps_unused_variables() && !is_templated(piece) &&
        !policy_.omits_host_code)
      return Rule::variable;
    if (piece.is_member()) return Rule::dropped;
    if (piece.origin == Origin::main && (!policy_.omits_host_code || piece.has(trait::kDevice))) return Rule::main_file;
    if (piece.has(trait::kKernel) && (!piece.has(trait::kTemplate) || piece.origin == Origin::main))
      return Rule::kernel;
    if (piece.has(trait::kInstantiation) && !piece.has(trait::kExtern)) return Rule::explicit_instantiation;
    if (defines_variable(piece) && is_emitted(piece)) return Rule::variable;
    if (piece.form == Form::assertion && is_users(piece)) return Rule::assertion;
    if (policy_.emits_external_functions && is_external_function(piece)) return Rule::external_function;
    // Braces make the first. The compiler declares functions of its own, such as fma, in terms of the others.
    const NameId name = unit_.name_of(piece);
    const bool is_implied = name == "initializer_list"_w || name == "cudaRoundMode"_w || name == "dim3"_w;
    if (piece.origin == Origin::resident || (is_implied && piece.form == Form::type) || is_compiler_helper(piece))
      return Rule::language_support;
    return Rule::dropped;
  }

  /// The compiler lowers such things as the copy of a struct to calls of these, and crashes without them.
  bool is_compiler_helper(const Piece& piece) const {
    const std::string_view name = unit_.names.spelling(unit_.name_of(piece));
    return piece.origin == Origin::builtin && piece.form == Form::function && piece.has(trait::kCLinkage) &&
           (name.starts_with("__cxa_") || (name.starts_with("__") && piece.has(trait::kBody)));
  }

  bool is_emitted(const Piece& variable) const {
    if (policy_.omits_host_code) return variable.has(trait::kDevice) && variable.keeps_unused_variables();
    return variable.form == Form::variable ? variable.keeps_unused_variables() : is_users(variable);
  }

  bool is_templated(const Piece& piece) const {
    return piece.has(trait::kTemplate) || (piece.is_member() && is_templated(unit_.pieces[piece.parent]));
  }

  /// NVRTC names unnamed namespaces and static symbols after the first definition that has external linkage.
  /// An earlier declaration or a class may take that linkage away, so this keeps each up to one that surely has it.
  void add_unit_namers(std::vector<Rule>& rules) const {
    std::vector<bool> is_declared(unit_.names.size());
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      const bool is_redeclared = is_declared[unit_.name_of(piece)];
      is_declared[unit_.name_of(piece)] = true;
      const bool is_variable = piece.form == Form::variable && defines_variable(piece) && piece.has(trait::kDevice) &&
                               !piece.has(trait::kStatic | trait::kInline | trait::kConst);
      if (piece.is_member() || is_left_out(piece) || (!is_variable && !is_external_function(piece))) continue;
      if (in_unnamed_namespace(unit_, piece.scope)) continue;
      if (rules[id] == Rule::dropped) rules[id] = Rule::names_the_unit;
      const std::string_view head = before(unit_.text_of(piece), "{");
      const bool is_sure =
          piece.has(trait::kBody) && !piece.has(trait::kQualified | trait::kSpecialization) && !is_redeclared;
      if (is_sure && !contains(head, "weak") && !contains(head, "auto")) return;
    }
  }

  bool in_public_namespace(ScopeId scope) const {
    while (unit_.scopes[scope].parent != kGlobalScope) scope = unit_.scopes[scope].parent;
    return scope != kGlobalScope && !unit_.names.spelling(unit_.scopes[scope].name).starts_with("__");
  }

  /// What instantiating a template leaves in the output, even where the code that did it is unused.
  enum class Trace { none, constant, code };

  Trace trace_of(const Piece& piece) const {
    if (!is_templated(piece) || piece.origin == Origin::main) return Trace::none;
    if (piece.has(trait::kKernel))
      return drops_kernels_ || (policy_.omits_host_code && !is_users(piece)) ? Trace::none : Trace::code;
    if (!is_users(piece)) {
      // Outside the toolkit's public namespaces, nothing in a symbol tells its constants from the user's.
      const bool is_constant = piece.has(trait::kStaticData) || (piece.is_member() && piece.form == Form::variable);
      return is_constant && piece.origin == Origin::toolkit && !in_public_namespace(piece.scope) &&
                     !policy_.omits_host_code
                 ? Trace::constant
                 : Trace::none;
    }
    if (piece.has(trait::kDefinesFriend) ||
        (piece.form == Form::variable && piece.has(trait::kDevice) && !piece.has(trait::kConst)))
      return Trace::code;
    const bool has_constant =
        piece.has(trait::kStaticData) || (policy_.emits_external_functions && piece.has(trait::kStaticLocal)) ||
        (piece.form == Form::variable && (piece.has(trait::kDevice) || policy_.device_is_default));
    return has_constant && !policy_.omits_host_code ? Trace::constant : Trace::none;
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
                  add(mention.name, 4 * id + (mention.is_looked_up() ? how : kSpells));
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
      if (is_wanted && unit_.pieces[id].has(trait::kKernel) && rules[id] == Rule::dropped)
        rules[id] = Rule::fellow_caller;
    }
  }

  /// Keeps each piece whose mere parsing may, through any chain of templates, instantiate one that leaves this trace.
  /// Chains through members and operators are followed for code alone: for constants they would keep whole libraries.
  void add_instantiators(Trace trace, std::vector<Rule>& rules) const {
    std::vector<PieceId> pending;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (trace_of(unit_.pieces[id]) == trace) pending.push_back(id);
    }
    if (pending.empty()) return;
    const ListIndex users = index_users();
    const auto keep = [&](PieceId id) {
      if (rules[id] == Rule::dropped && !is_left_out(unit_.pieces[id])) rules[id] = Rule::instantiates;
    };
    std::vector<bool> seen(unit_.names.size());
    bool reaches_operator = false;
    while (!pending.empty()) {
      const Piece& piece = unit_.pieces[pending.back()];
      pending.pop_back();
      if (piece.is_member()) pending.push_back(piece.parent);
      // What is no template has done its instantiating already. An alias leaves that to its users.
      if (!is_templated(piece) && piece.form != Form::alias && piece.form != Form::type) continue;
      if (piece.is_member() && trace != Trace::code) continue;
      reaches_operator |= piece.has(trait::kOperator) && trace == Trace::code && is_users(piece);
      for (const NameId name : unit_.list(piece.declared)) {
        if (seen[name]) continue;
        seen[name] = true;
        for (const uint32_t entry : users[name]) {
          const Piece& user = unit_.pieces[entry / 4];
          // The toolkit does not know the user's names.
          if ((entry % 4 == kSpells && trace != Trace::code) || (is_users(piece) && !is_users(user)) ||
              is_left_out(user))
            continue;
          if (entry % 4 == kInstantiates || (trace == Trace::code && !is_templated(user) && user.form != Form::alias))
            keep(entry / 4);
          pending.push_back(entry / 4);
        }
      }
    }
    // No name shows where an operator is applied.
    for (PieceId id = 0; reaches_operator && id < unit_.pieces.size(); ++id) {
      if (is_users(unit_.pieces[id]) && !is_templated(unit_.pieces[id]) && unit_.pieces[id].has(trait::kBody)) keep(id);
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
  if (piece.form == Form::variable)
    return !piece.has(trait::kConst) && !piece.has(trait::kQualified | trait::kTemplate) && !piece.is_member();
  return piece.form == Form::function && is_host_function(piece.traits, piece.is_member());
}

}  // namespace whittle::slice
