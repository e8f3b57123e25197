#pragma once

#include <cstdint>
#include <string_view>

namespace whittle::slice {

/// Says what kind of declaration something is.
enum class Form : uint8_t {
  opaque,  ///< The parser does not understand it.
  function,
  variable,
  type,  ///< This is a class or an enumeration.
  alias,
  using_declaration,
  deduction_guide,
  assertion,
  namespace_link,  ///< This is a using-directive or a namespace alias.
  scope_open,      ///< This is `namespace n {` or `extern "C" {`.
  scope_close,
  name_expression,  ///< The caller asked for this name. It has mentions, but no text in the slice.
};

/// Holds facts about a declaration, one in each bit.
using Traits = uint64_t;

namespace trait {

constexpr Traits bit(unsigned number) { return Traits{1} << number; }

// These come from the declaration's own syntax.
inline constexpr Traits kTemplate = bit(0);  ///< It has template parameters of its own.
inline constexpr Traits kSpecialization = bit(1);
inline constexpr Traits kInstantiation = bit(2);  ///< It is an explicit instantiation.
inline constexpr Traits kDefinition = bit(3);     ///< It has a body or an initializer.
inline constexpr Traits kBody = bit(4);           ///< It is a function with a body.
inline constexpr Traits kParameters = bit(5);
inline constexpr Traits kInline = bit(6);
inline constexpr Traits kStatic = bit(7);
inline constexpr Traits kExtern = bit(8);
inline constexpr Traits kConst = bit(9);  ///< Every variable that it declares is itself const.
inline constexpr Traits kConstexpr = bit(10);
inline constexpr Traits kFriend = bit(11);
inline constexpr Traits kVirtual = bit(12);
inline constexpr Traits kCLinkage = bit(13);
inline constexpr Traits kQualified = bit(14);  ///< It declares a member of another scope.
inline constexpr Traits kOperator = bit(15);
inline constexpr Traits kSpecialMember = bit(16);   ///< It is a constructor or a destructor.
inline constexpr Traits kMaybeVariable = bit(17);   ///< It reads `T x(y);`, where only the meaning of y decides.
inline constexpr Traits kLikelyVariable = bit(18);  ///< And y looks like a value.

// These come from attributes and pragmas.
inline constexpr Traits kKernel = bit(19);
inline constexpr Traits kDevice = bit(20);  ///< It is __device__, __constant__, __shared__ or __managed__.
inline constexpr Traits kShared = bit(21);
inline constexpr Traits kHost = bit(22);
inline constexpr Traits kNoInline = bit(23);
inline constexpr Traits kRetained = bit(24);          ///< It has an effect even if it is unused.
inline constexpr Traits kCodeAttribute = bit(25);     ///< An attribute may change the code, as `aligned` does.
inline constexpr Traits kUnknownAttribute = bit(26);  ///< The slicer does not know what an attribute does.

// The splitter adds these, from what a declaration holds and where it stands.
inline constexpr Traits kTemplated = bit(27);            ///< It is a template, or is inside one.
inline constexpr Traits kStaysWithClass = bit(28);       ///< This member matters even if nobody names it.
inline constexpr Traits kRedeclaringFriend = bit(29);    ///< This friend adds to a function that is found without it.
inline constexpr Traits kBlockRedeclaration = bit(30);   ///< A declaration inside it adds to an outer name.
inline constexpr Traits kStaticLocal = bit(31);          ///< Its body has a static variable that is not a constant.
inline constexpr Traits kUnnamedType = bit(32);          ///< It has an unnamed class or a lambda, outside any body.
inline constexpr Traits kNeedsAllMembers = bit(33);      ///< It makes the compiler use members that nobody names.
inline constexpr Traits kOutsideClass = bit(34);         ///< It may define a member outside its class.
inline constexpr Traits kKnownOwner = bit(35);           ///< Its one qualifier is a class, and no alias.
inline constexpr Traits kFirstOpening = bit(36);         ///< It opens a namespace for the first time.
inline constexpr Traits kDangling = bit(37);             ///< It names a namespace that does not exist.
inline constexpr Traits kOnlyNamesItsType = bit(38);     ///< This variable has no initializer, or empty braces.
inline constexpr Traits kTakesOnlyClasses = bit(39);     ///< This operator applies only if an operand is of a class.
inline constexpr Traits kMayHoldAddress = bit(40);       ///< It is or has a constant that may point to a function.
inline constexpr Traits kSharedLocal = bit(41);          ///< Its body has a __shared__ variable that is not extern.
inline constexpr Traits kDeducedType = bit(42);          ///< The head of this function spells `auto`.
inline constexpr Traits kStraySpecialization = bit(43);  ///< Its template was not declared in this namespace.
inline constexpr Traits kPassesAddress = bit(44);  ///< It gives a template a function, or a type that points to one.
inline constexpr Traits kAlignsType = bit(45);  ///< It adds an alignment to a type that can also be named without it.
inline constexpr Traits kCompoundConstant = bit(46);  ///< It is a static constant that is not surely a number.
inline constexpr Traits kVolatile = bit(47);          ///< It is a constant whose type may be volatile.

}  // namespace trait

/// A literal has many ways to spell "C", and taking one for it wrongly only keeps more.
constexpr Traits linkage_named(std::string_view literal) { return literal == R"("C++")" ? 0 : trait::kCLinkage; }

}  // namespace whittle::slice
