// This part of HostTypes declares a type of the device source again for the host.

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

#include <algorithm>

#include "host_types.hpp"
#include "support/text.hpp"

namespace whittle::clang_tool {
namespace {

using llvm::dyn_cast;

/// In `typedef struct {...} name;` the alias gives the name.
std::string name_of_tag(const clang::TagDecl& tag) {
  return (tag.getTypedefNameForAnonDecl() != nullptr ? tag.getTypedefNameForAnonDecl()->getName() : tag.getName())
      .str();
}

std::string indented(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(trim(text), '\n')) result += concat("  ", line, "\n");
  return result;
}

}  // namespace

/// Returns empty text for a declaration that holds no data and names no type, such as a member function.
std::string HostTypes::mirror(const clang::Decl& declaration) {
  if (const auto* field = dyn_cast<clang::FieldDecl>(&declaration)) return mirror_field(*field);
  if (declaration.isImplicit()) return {};
  if (const auto* pattern = dyn_cast<clang::ClassTemplateDecl>(&declaration)) return mirror_template(*pattern);
  if (const auto* enumeration = dyn_cast<clang::EnumDecl>(&declaration)) {
    const bool is_written_with_member =
        name_of_tag(*enumeration).empty() && enumeration->isCXXClassMember() && enumeration->isEmbeddedInDeclarator();
    return is_written_with_member ? "" : mirror_enum(*enumeration) + ";\n";
  }
  if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&declaration)) {
    // A class without a name is written where its member is.
    if (name_of_tag(*record).empty() || llvm::isa<clang::ClassTemplateSpecializationDecl>(record)) return {};
    return mirror_record(*record, name_of_tag(*record)) + ";\n";
  }
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(&declaration)) {
    const clang::TagDecl* tag = alias->getUnderlyingType()->getAsTagDecl();
    const std::string type = spell(alias->getUnderlyingType());
    const bool is_tag =
        tag != nullptr && name_of_tag(*tag) == alias->getName() && tag->getDeclContext() == alias->getDeclContext();
    return is_tag ? "" : concat("using ", alias->getName().str(), " = ", type, ";\n");
  }
  if (const auto* shadow = dyn_cast<clang::UsingShadowDecl>(&declaration)) {
    const auto* type = dyn_cast<clang::TypeDecl>(shadow->getTargetDecl());
    return type == nullptr
               ? ""
               : concat("using ", shadow->getName().str(), " = ", spell(context_.getTypeDeclType(type)), ";\n");
  }
  if (const auto* constant = dyn_cast<clang::VarDecl>(&declaration)) {
    const clang::QualType type = constant->getType();
    if (!type.isConstQualified() || !constant->hasInit()) return {};
    const clang::Expr& initializer = *constant->getInit();
    const bool can_be_spelled = initializer.isValueDependent() || !spell_constant(initializer, type).empty();
    if (!can_be_spelled) return {};
    const std::string head = spell(type.getUnqualifiedType(), constant->getName().str());
    return concat(constant->isStaticDataMember() ? "static" : "inline", " constexpr ", head, " = ",
                  spell_constant(*constant->getInit(), type), ";\n");
  }
  if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) return mirror_function(*function);
  if (llvm::isa<clang::TypeAliasTemplateDecl, clang::VarTemplateDecl, clang::FunctionTemplateDecl>(&declaration)) {
    const auto& pattern = llvm::cast<clang::TemplateDecl>(declaration);
    const std::string inner = mirror(*pattern.getTemplatedDecl());
    return inner.empty() ? "" : spell(*pattern.getTemplateParameters()) + inner;
  }
  return {};
}

std::string HostTypes::mirror_template(const clang::ClassTemplateDecl& pattern) {
  const clang::CXXRecordDecl* primary = pattern.getTemplatedDecl();
  if (primary->getDefinition() != nullptr) primary = primary->getDefinition();
  const std::string name = pattern.getName().str();
  std::string text = spell(*primary->getDescribedClassTemplate()->getTemplateParameters());
  text += mirror_record(*primary, name) + ";\n";
  const auto add = [&](const clang::ClassTemplateSpecializationDecl& special, const std::string& head) {
    std::vector<std::string> arguments;
    for (const clang::TemplateArgumentLoc& written : special.getTemplateArgsAsWritten()->arguments()) {
      const clang::TemplateArgument& argument = written.getArgument();
      if (argument.getKind() == clang::TemplateArgument::Type) arguments.push_back(spell(argument.getAsType()));
      if (argument.getKind() == clang::TemplateArgument::Expression) arguments.push_back(spell(*argument.getAsExpr()));
    }
    text += concat(head, mirror_record(special, concat(name, "<", join(arguments, ", "), ">")), ";\n");
  };
  llvm::SmallVector<clang::ClassTemplatePartialSpecializationDecl*> partials;
  pattern.getPartialSpecializations(partials);
  for (const auto* partial : partials) add(*partial, spell(*partial->getTemplateParameters()));
  for (const clang::ClassTemplateSpecializationDecl* special : pattern.specializations()) {
    if (special->isExplicitSpecialization()) add(*special, "template <>\n");
  }
  return text;
}

std::string HostTypes::mirror_record(const clang::CXXRecordDecl& record, const std::string& name) {
  const std::string_view key = record.isUnion() ? "union " : "struct ";
  if (!record.isThisDeclarationADefinition()) return concat(key, name);
  std::vector<std::string> bases;
  for (const clang::CXXBaseSpecifier& base : record.bases()) bases.push_back(spell(base.getType()));
  // A virtual destructor gives the mirror a table, as the original has. Only the device can fill such an object.
  std::string members = record.isPolymorphic() ? concat("virtual ~", before(name, "<"), "() = default;\n") : "";
  for (const clang::Decl* member : record.decls()) members += mirror(*member);
  const bool is_packed = record.hasAttr<clang::PackedAttr>();
  std::string text = concat(key, is_packed ? "[[gnu::packed]] " : "", alignment_of(record), name,
                            bases.empty() ? "" : " : ", join(bases, ", "), " {\n", indented(members), "}");
  const auto* pack = record.getAttr<clang::MaxFieldAlignmentAttr>();
  if (pack == nullptr || record.isTemplated() || name.empty()) return text;
  return concat("#pragma pack(push, ", pack->getAlignment() / 8, ")\n", text,
                ";\n#pragma pack(pop)\nstatic_assert(true)");
}

/// Mirrors a function only if a constant expression in a template may call it.
std::string HostTypes::mirror_function(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* definition = function.getDefinition();
  if (function.isCXXClassMember() || !function.isConstexpr() || definition == nullptr) return {};
  std::vector<std::string> parameters;
  for (const clang::ParmVarDecl* parameter : definition->parameters())
    parameters.push_back(spell(parameter->getType(), parameter->getName().str()));
  std::string text = concat("constexpr ", spell(definition->getDeclaredReturnType()), " ", function.getNameAsString(),
                            "(", join(parameters, ", "), ") ");
  provide_mentions(*definition->getBody());
  llvm::raw_string_ostream stream(text);
  definition->getBody()->printPretty(stream, nullptr, policy_);
  return text;
}

std::string HostTypes::mirror_field(const clang::FieldDecl& field) {
  std::string declarator = field.getName().str();
  if (const clang::TagDecl* tag = context_.getBaseElementType(field.getType())->getAsTagDecl();
      tag != nullptr && name_of_tag(*tag).empty()) {
    for (const auto* array = context_.getAsConstantArrayType(field.getType()); array != nullptr;
         array = context_.getAsConstantArrayType(array->getElementType())) {
      declarator += concat("[", array->getZExtSize(), "]");
    }
    const auto* enumeration = dyn_cast<clang::EnumDecl>(tag);
    const std::string type =
        enumeration != nullptr ? mirror_enum(*enumeration) : mirror_record(*llvm::cast<clang::CXXRecordDecl>(tag), "");
    const std::string width = field.isBitField() ? " : " + spell_constant(*field.getBitWidth(), context_.IntTy) : "";
    return concat("__extension__ ", type, " ", declarator, width, ";\n");
  }
  std::string text =
      concat(alignment_of(field), field.hasAttr<clang::NoUniqueAddressAttr>() ? "[[no_unique_address]] " : "",
             spell(field.getType(), declarator));
  if (field.hasAttr<clang::PackedAttr>()) text += " __attribute__((packed))";
  if (field.isBitField()) return concat(text, " : ", spell_constant(*field.getBitWidth(), context_.IntTy), ";\n");
  const clang::Expr* initializer = field.getInClassInitializer();
  const std::string value = initializer == nullptr ? "" : spell_constant(*initializer, field.getType());
  return concat(text, value.empty() ? "" : " = ", value, ";\n");
}

std::string HostTypes::mirror_enum(const clang::EnumDecl& enumeration) {
  std::string text = concat(enumeration.isScoped() ? "enum class " : "enum ", name_of_tag(enumeration));
  if (enumeration.isFixed()) text += " : " + spell(enumeration.getIntegerType());
  std::string enumerators;
  for (const clang::EnumConstantDecl* enumerator : enumeration.enumerators()) {
    enumerators += enumerator->getName();
    if (const clang::Expr* value = enumerator->getInitExpr())
      enumerators += " = " + spell_constant(*value, context_.IntTy);
    enumerators += ",\n";
  }
  return concat(text, " {\n", indented(enumerators), "}");
}

std::string HostTypes::spell_constant(const clang::Expr& value, clang::QualType type) {
  if (value.isValueDependent() || value.getType().isNull() || value.getType()->isVoidType()) return spell(value);
  clang::Expr::EvalResult result;
  if (!value.EvaluateAsRValue(result, context_) || result.HasSideEffects) return {};
  return literal(result.Val, type->isDependentType() || type->isUndeducedAutoType() ? value.getType() : type);
}

std::string HostTypes::literal(const clang::APValue& value, clang::QualType type) {
  if (value.isLValue()) return value.isNullPointer() ? "nullptr" : "";
  if (value.isInt()) {
    const llvm::APSInt& number = value.getInt();
    if (type->isBooleanType()) return number.isZero() ? "false" : "true";
    const bool has_no_literal = number.isSigned() && number.getBitWidth() == 64 && number.isMinSignedValue();
    const std::string digits =
        has_no_literal ? "INT64_MIN" : llvm::toString(number, 10) + (number.isUnsigned() ? "u" : "");
    return type->isEnumeralType() ? concat("static_cast<", spell(type.getUnqualifiedType()), ">(", digits, ")")
                                  : digits;
  }
  if (value.isFloat()) {
    llvm::SmallString<32> digits;
    value.getFloat().toString(digits, 0, 0);
    const std::string_view special = value.getFloat().isNaN() ? "__builtin_nan(\"\")" : "__builtin_inf()";
    return concat(
        "static_cast<", spell(type.getUnqualifiedType()), ">(",
        value.getFloat().isFinite() ? digits.str().str() : concat(value.getFloat().isNegative() ? "-" : "", special),
        ")");
  }
  std::vector<std::string> parts;
  if (value.isArray()) {
    for (unsigned i = 0; i < value.getArraySize(); ++i) {
      parts.push_back(
          literal(i < value.getArrayInitializedElts() ? value.getArrayInitializedElt(i) : value.getArrayFiller(),
                  context_.getAsArrayType(type)->getElementType()));
    }
  } else if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl(); value.isStruct() && record != nullptr) {
    for (const clang::CXXBaseSpecifier& base : record->bases())
      parts.push_back(literal(value.getStructBase(static_cast<unsigned>(parts.size())), base.getType()));
    for (const clang::FieldDecl* field : record->fields())
      parts.push_back(literal(value.getStructField(field->getFieldIndex()), field->getType()));
  } else {
    return {};
  }
  return std::ranges::count(parts, "") == 0 ? concat("{", join(parts, ", "), "}") : "";
}

std::string HostTypes::alignment_of(const clang::Decl& declaration) {
  std::string text;
  for (const auto* aligned : declaration.specific_attrs<clang::AlignedAttr>()) {
    if (!aligned->isAlignmentDependent()) {
      text += concat("alignas(", aligned->getAlignment(context_) / 8, ") ");
    } else {
      text += concat("alignas(",
                     aligned->isAlignmentExpr() ? spell(*aligned->getAlignmentExpr())
                                                : spell(aligned->getAlignmentType()->getType()),
                     ") ");
    }
  }
  return text;
}

}  // namespace whittle::clang_tool
