#include "slice/reach/rule.hpp"

namespace whittle::slice {

std::string_view describe(Rule rule) {
  switch (rule) {
    case Rule::dropped:
      return "nothing reaches it";
    case Rule::main_file:
      return "it is in the main file";
    case Rule::name_expression:
      return "it was asked for by name";
    case Rule::kernel:
      return "it is a kernel";
    case Rule::variable:
      return "a variable is in the module whether used or not";
    case Rule::assertion:
      return "it is a static_assert of the user's";
    case Rule::external_function:
      return "relocatable and debug code hold unused functions too";
    case Rule::explicit_instantiation:
      return "an explicit instantiation makes code";
    case Rule::instantiates:
      return "it may instantiate a kernel, a variable or a friend";
    case Rule::instantiates_early:
      return "it may instantiate a template before a later declaration changes the result";
    case Rule::redeclares:
      return "a declaration in its body adds to an outer name";
    case Rule::shares_with_wanted_kernel:
      return "it may share a function or a variable with a kernel that was asked for";
    case Rule::names_the_unit:
      return "internal symbols are named after the first external definition";
    case Rule::retained:
      return "an attribute or pragma gives it an effect";
    case Rule::not_understood:
      return "the slicer does not understand it";
    case Rule::namespace_link:
      return "using-directives and namespace aliases steer lookup";
    case Rule::language_support:
      return "the compiler looks it up by itself";
    case Rule::ordinary_lookup:
      return "its name is looked up in";
    case Rule::qualified_lookup:
      return "its qualified name is looked up in";
    case Rule::argument_lookup:
      return "argument-dependent lookup may find it from";
    case Rule::specialization:
      return "the classes in its arguments are kept, and its template is looked up in";
    case Rule::redeclaration:
      return "it may declare the same thing as";
    case Rule::c_linkage:
      return "a C function is the same in every namespace, and is named in";
    case Rule::named_member:
      return "its class is kept and its name is spelled in";
    case Rule::part_of_class:
      return "it may be used without its name, as a part of";
    case Rule::friend_declaration:
      return "it declares a friend that is named in";
    case Rule::outside_definition:
      return "it completes a declaration that is named in";
    case Rule::numbers_unnamed_type:
      return "unnamed types are numbered, and it comes before";
    case Rule::all_members:
      return "every member may be used by";
    case Rule::encloses_member:
      return "it is the class of";
    case Rule::placeholder:
      return "it cannot be called, but a stand-in for its name is needed by";
  }
  return {};
}

}  // namespace whittle::slice
