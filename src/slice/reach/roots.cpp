#include "slice/reach/roots.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "slice/reach/early_friends.hpp"
#include "slice/reach/small_headers.hpp"
#include "slice/reach/users.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

bool is_external_function(const Piece& piece) {
  return piece.form == Form::function && piece.has(trait::kDefinition) && !piece.is_member() &&
         !piece.has(trait::kTemplate | trait::kInline | trait::kStatic);
}

/// Tells whether the module holds this variable even if nothing uses it. Outside relocatable code, NVRTC emits a
/// variable that is only declared `extern` too.
bool is_emitted_variable(const Piece& piece) {
  if (piece.origin < Origin::toolkit) return false;
  // Other modules may link to a constant that has external linkage, and the unit may be named after it.
  const bool is_external = piece.is_users() && piece.has(trait::kExtern | trait::kQualified | trait::kVolatile) &&
                           !piece.has(trait::kTemplated);
  if (piece.is_plain_constant() && !piece.has(trait::kMayHoldAddress) && !is_external) return false;
  if (piece.is_member()) return piece.form == Form::variable && piece.has(trait::kStatic);
  return piece.form == Form::variable || piece.has(trait::kLikelyVariable) ||
         (piece.has(trait::kMaybeVariable) && piece.is_users() && !piece.has(trait::kTemplate));
}

bool in_unnamed_namespace(const Unit& unit, ScopeId scope) {
  for (; scope != kGlobalScope; scope = unit.scopes[scope].parent) {
    if (unit.scopes[scope].name == kNoName) return true;
  }
  return false;
}

class RootFinder {
 public:
  RootFinder(const Unit& unit, const Policy& policy, const HostPieces& host)
      : unit_(unit), policy_(policy), host_(host), drops_kernels_(policy.only_named_kernels && names_a_kernel()) {}

  std::vector<Rule> run() && {
    for (PieceId id = 0; id < rules_.size(); ++id) {
      left_out_[id] =
          barred_[id] || host_.only_for_host()[id] || (drops_kernels_ && unit_.pieces[id].has(trait::kKernel));
      if (!left_out_[id]) rules_[id] = rule_for(unit_.pieces[id]);
      if (host_.is_launching_root(id)) add_root(id, Rule::instantiates);
    }
    if (policy_.keeps_own_text || policy_.keeps_users_headers) add_own_text();
    add_retained_definitions();
    add_unit_namers();
    add_instantiators();
    if (drops_kernels_) add_sharing_kernels();
    return std::move(rules_);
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

  /// A file for nvcc may hold these roots for its host code alone.
  bool may_be_the_hosts(const Piece& piece) const {
    if (piece.form == Form::namespace_link) return piece.has(trait::kDangling);
    if (piece.form == Form::opaque) return !piece.is_users() && policy_.has_stand_ins;
    if (is_emitted_variable(piece)) return !piece.has(trait::kDevice);
    return piece.form == Form::type && piece.has(trait::kInstantiation) && !policy_.emits_external_functions;
  }

  /// A function that a body declares takes the linkage of the text around that body.
  bool may_give_c_linkage(const Piece& piece) const {
    if (!piece.is_users() || !piece.has(trait::kBody) || (!piece.is_member() && !piece.has(trait::kOperator)))
      return false;
    const Piece* outermost = &piece;
    while (outermost->is_member()) outermost = &unit_.pieces[outermost->parent];
    return outermost->has(trait::kCLinkage);
  }

  /// Returns the rule for what the piece leaves in the module once it is compiled, even if nothing uses it.
  Rule lasting_effect_of(const Piece& piece) const {
    if (piece.has(trait::kRetained)) return Rule::retained;
    if (piece.has(trait::kKernel) && !piece.has(trait::kFriend)) return Rule::kernel;
    if (is_emitted_variable(piece)) return Rule::variable;
    if (piece.origin < Origin::toolkit) return Rule::dropped;
    if (piece.has(trait::kBlockRedeclaration) || may_give_c_linkage(piece)) return Rule::redeclares;
    if (unit_.emits_static_locals && piece.has(trait::kStaticLocal)) return Rule::variable;
    const bool has_static_local = piece.has(trait::kStaticLocal | trait::kMayHoldAddress);
    return policy_.emits_external_functions && has_static_local ? Rule::external_function : Rule::dropped;
  }

  Rule rule_for(const Piece& piece) const {
    if (!piece.is_declaration()) return Rule::dropped;
    if (piece.form == Form::name_expression) return Rule::name_expression;
    if (policy_.is_for_nvcc() && may_be_the_hosts(piece)) return Rule::dropped;
    if (piece.form == Form::namespace_link) return Rule::namespace_link;
    if (piece.has(trait::kRetained)) return Rule::retained;
    const bool is_main = piece.origin == Origin::main && !piece.is_member();
    if (is_main && (!policy_.is_for_nvcc() || piece.has(trait::kDevice))) return Rule::main_file;
    if (const Rule effect = lasting_effect_of(piece);
        effect != Rule::dropped && (is_main || !piece.has(trait::kTemplated)))
      return effect;
    const bool waits_for_class =
        piece.is_member() && (!piece.is_users() || unit_.pieces[piece.parent].has(trait::kTemplated));
    if (piece.form == Form::opaque && !waits_for_class) return Rule::not_understood;
    if (piece.has(trait::kPassesAddress) && !piece.has(trait::kTemplated) && !policy_.is_for_nvcc())
      return Rule::instantiates;
    if (piece.has(trait::kAlignsType) && !policy_.is_for_nvcc()) return Rule::instantiates_early;
    if (piece.is_member()) return Rule::dropped;
    // Its unnamed types are numbered among those of a namespace that only types could tell.
    if (piece.has(trait::kQualified) && piece.has(trait::kUnnamedType) && piece.is_users()) return Rule::not_understood;
    if (piece.has(trait::kInstantiation) && !piece.has(trait::kExtern)) return Rule::explicit_instantiation;
    if (piece.form == Form::assertion && piece.is_users()) return Rule::assertion;
    if (policy_.emits_external_functions && is_external_function(piece)) return Rule::external_function;
    return is_language_support(piece) ? Rule::language_support : Rule::dropped;
  }

  bool is_language_support(const Piece& piece) const {
    if (piece.origin == Origin::unskippable) return true;
    const NameId name = unit_.name_of(piece);
    // Braces make the first. The compiler declares functions of its own, such as fma, in terms of the others.
    if (piece.form == Form::type) return name == "initializer_list"_w || name == "cudaRoundMode"_w || name == "dim3"_w;
    if (piece.form != Form::function || piece.has(trait::kOperator)) return false;
    // A function that the compiler has declared by itself may have C linkage without saying so here.
    if (piece.is_users()) return piece.has(trait::kCLinkage) ? piece.has(trait::kBody) : is_runtime_function(piece);
    // The compiler lowers such things as the copy of a struct to calls of these, and crashes without them.
    const std::string_view spelling = unit_.names.spelling(name);
    return piece.origin == Origin::builtin && piece.has(trait::kCLinkage) &&
           (spelling.starts_with("__cxa_") || (spelling.starts_with("__") && piece.has(trait::kBody)));
  }

  bool is_runtime_function(const Piece& piece) const {
    constexpr std::array<std::string_view, 8> kCalledUnnamed{
        "vprintf", "malloc", "free", "memcpy", "memset", "__assertfail", "__assert_fail", "__cxa_pure_virtual"};
    return piece.scope == kGlobalScope && piece.has(trait::kBody) &&
           std::ranges::count(kCalledUnnamed, unit_.names.spelling(unit_.name_of(piece))) != 0;
  }

  void add_own_text() {
    const Origin least = policy_.keeps_users_headers ? Origin::user : least_origin_of_own_text(unit_);
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      if (unit_.pieces[id].origin >= least && unit_.pieces[id].is_declaration()) add_root(id, Rule::main_file);
    }
  }

  /// One declaration may ask for a function to be emitted, and no wire trips if another then lacks the body.
  void add_retained_definitions() {
    std::vector<bool> is_retained(unit_.names.size());
    for (const Piece& piece : unit_.pieces) {
      if (!piece.has(trait::kRetained) || !piece.is_users()) continue;
      for (const NameId name : unit_.list(piece.declared)) is_retained[name] = true;
      if (!piece.has(trait::kBlockRedeclaration) && piece.form != Form::opaque) continue;
      for (const Mention mention : unit_.mentions_of(piece)) is_retained[mention.name] = true;
    }
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      if (piece.wire == Wire::declaration && is_retained[unit_.name_of(piece)] && !left_out_[id])
        add_root(id, Rule::retained);
    }
  }

  /// An earlier declaration, a class or the type of a parameter may take a definition's external linkage away, so this
  /// keeps each definition up to one that surely has it.
  void add_unit_namers() {
    std::vector<bool> is_declared(unit_.names.size());
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      const bool is_redeclared = is_declared[unit_.name_of(piece)];
      is_declared[unit_.name_of(piece)] = true;
      if (!is_external_function(piece) || left_out_[id] || in_unnamed_namespace(unit_, piece.scope)) continue;
      add_root(id, Rule::names_the_unit);
      const std::string_view head = before(unit_.text_of(piece), "{");
      const bool is_sure = piece.has(trait::kBody) && !is_redeclared &&
                           !piece.has(trait::kQualified | trait::kSpecialization | trait::kCodeAttribute);
      const auto is_type = [this](Mention mention) {
        return (unit_.meanings[mention.name] & (meaning::kType | meaning::kCompoundType | meaning::kAlias)) != 0;
      };
      const bool computes_type = contains(head, "auto") || contains(head, "decltype");
      if (is_sure && !computes_type && std::ranges::none_of(unit_.mentions_in(piece.head_mentions), is_type)) return;
    }
  }

  /// Returns the templates whose instantiation leaves something behind, even where the code that caused it is unused.
  std::vector<PieceId> templates_with_effects() const {
    const auto signature_of = [this](const Piece& function) {
      return std::tuple(function.scope, unit_.name_of(function), function.has(trait::kTemplate));
    };
    std::set<std::tuple<uint16_t, NameId, bool>> only_declared;
    for (const Piece& piece : unit_.pieces) {
      const bool is_in_namespace = piece.is_in_namespace() || piece.has(trait::kFriend);
      // With a typedef, `Function f;` declares one too.
      const bool may_be_function = piece.form == Form::function || piece.form == Form::variable;
      if (may_be_function && piece.is_users() && is_in_namespace && !piece.has(trait::kDefinition))
        only_declared.insert(signature_of(piece));
    }
    const std::vector<bool> is_early_friend = find_early_friends(unit_);
    std::vector<PieceId> templates;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      // A lambda with a parameter of the type `auto` is a template too, and these pieces can hand one out.
      const bool may_be_template =
          piece.has(trait::kTemplated) || (piece.has(trait::kUnnamedType | trait::kDeducedType) &&
                                           piece.has(trait::kStaticLocal | trait::kSharedLocal));
      // An alias instantiates nothing, so it is its users that do.
      const bool passes_address = piece.form == Form::alias && piece.has(trait::kPassesAddress);
      // An instance keeps the alignment of the first arguments that it was given, and any user may give it these.
      if ((passes_address || piece.has(trait::kAlignsType)) && !left_out_[id]) templates.push_back(id);
      if (!may_be_template || left_out_[id] || (policy_.is_for_nvcc() && !piece.is_users())) continue;
      // A friend in a class template gives its body or its attributes to a function that is declared elsewhere.
      // Libraries repeat `__forceinline__` on the templates that they befriend, which adds nothing.
      const Traits attributes = piece.has(trait::kTemplate) ? trait::kNoInline | trait::kUnknownAttribute
                                                            : trait::kCodeAttribute | trait::kInline;
      const bool completes_function =
          piece.has(trait::kFriend) && piece.form == Form::function && piece.is_member() && piece.is_users() &&
          unit_.pieces[piece.parent].has(trait::kTemplated) &&
          (piece.has(trait::kDefinition) ? only_declared.contains(signature_of(piece)) : piece.has(attributes));
      // A kernel lists its shared variables in the order in which their functions were instantiated.
      const bool orders_shared_memory = piece.has(trait::kSharedLocal) && piece.is_users();
      const bool may_do_anything = piece.form == Form::opaque && piece.is_users();
      const bool numbers_lambda = piece.has(trait::kUnnamedType) && piece.has(trait::kTemplate) && piece.is_users();
      if (completes_function || is_early_friend[id] || orders_shared_memory || may_do_anything || numbers_lambda ||
          lasting_effect_of(piece) != Rule::dropped)
        templates.push_back(id);
    }
    return templates;
  }

  /// A kernel lists its shared variables in the order in which their templates were first used, and an unused function
  /// in one of the user's headers can be that first use.
  std::vector<PieceId> toolkit_templates_with_shared_memory() const {
    const auto is_users_header = [](const Piece& piece) { return piece.origin == Origin::user; };
    if (policy_.is_for_nvcc() || std::ranges::none_of(unit_.pieces, is_users_header)) return {};
    std::vector<PieceId> templates;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      if (!piece.is_users() && piece.has(trait::kTemplated) && piece.has(trait::kSharedLocal)) templates.push_back(id);
    }
    return templates;
  }

  void add_instantiators() {
    const std::vector<bool> is_user = find_users(unit_, templates_with_effects(), left_out_, may_pass_instantiation_on,
                                                 toolkit_templates_with_shared_memory());
    for (PieceId id = 0; id < is_user.size(); ++id) {
      // Only nvcc's meaning is promised and not its symbols, so there a template that nothing uses does not count.
      const bool waits_for_use = policy_.is_for_nvcc() && unit_.pieces[id].has(trait::kTemplated);
      if (is_user[id] && !waits_for_use) add_root(id, Rule::instantiates);
    }
  }

  void add_sharing_kernels() {
    std::vector<PieceId> shared;
    std::vector<PieceId> redeclaring;
    for (PieceId id = 0; id < unit_.pieces.size(); ++id) {
      const Piece& piece = unit_.pieces[id];
      if (!piece.is_users()) continue;
      // Shared memory that only one kernel uses becomes a local variable of that kernel.
      const bool is_dynamic =
          piece.has(trait::kExtern) && piece.declared.count == 1 && contains(unit_.text_of(piece), "[]");
      const bool is_static_shared = piece.has(trait::kShared) && !is_dynamic;
      // The optimiser removes a function's static variable if no kernel is left to read it.
      const bool has_own_variable = piece.has(trait::kSharedLocal | trait::kStaticLocal) && !piece.has(trait::kKernel);
      const auto is_own_name = [&](Mention mention) { return mention.name == unit_.name_of(piece); };
      const bool may_recurse = piece.form == Form::function &&
                               !piece.has(trait::kKernel | trait::kOperator | trait::kSpecialMember) &&
                               std::ranges::any_of(unit_.mentions_in(piece.body_mentions), is_own_name);
      if (piece.has(trait::kNoInline) || may_recurse || is_static_shared || has_own_variable) shared.push_back(id);
      if (piece.has(trait::kBlockRedeclaration)) redeclaring.push_back(id);
    }
    const auto always = [](const Piece& /*user*/, bool /*uses_in_head*/) { return true; };
    const auto add_kernels = [this](const std::vector<bool>& marks) {
      for (PieceId id = 0; id < marks.size(); ++id) {
        if (marks[id] && unit_.pieces[id].has(trait::kKernel)) add_root(id, Rule::shares_with_wanted_kernel);
      }
    };
    const std::vector<bool> sharers = find_users(unit_, shared, barred_, always);
    for (PieceId id = 0; id < sharers.size(); ++id) {
      if (!sharers[id] || unit_.pieces[id].form != Form::name_expression) continue;
      add_kernels(sharers);
      break;
    }
    std::vector<bool> redeclarers = find_users(unit_, redeclaring, barred_, always);
    for (const PieceId id : redeclaring) redeclarers[id] = true;
    add_kernels(redeclarers);
  }

  void add_root(PieceId id, Rule rule) {
    if (rules_[id] == Rule::dropped) rules_[id] = rule;
  }

  const Unit& unit_;
  const Policy& policy_;
  const HostPieces& host_;
  const std::vector<bool>& barred_ = host_.barred();
  bool drops_kernels_;
  std::vector<bool> left_out_ = barred_;
  std::vector<Rule> rules_ = std::vector<Rule>(unit_.pieces.size());
};

}  // namespace

std::vector<Rule> find_roots(const Unit& unit, const Policy& policy, const HostPieces& host) {
  return RootFinder(unit, policy, host).run();
}

}  // namespace whittle::slice
