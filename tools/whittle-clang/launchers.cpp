#include "launchers.hpp"

#include <clang/AST/Expr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>

#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::clang_tool {
namespace {

using clang::FunctionDecl;
using slice::quote;

/// Tells whether code outside a function and its class can name the type.
bool has_public_name(const clang::TagDecl& tag) {
  const auto* owner = llvm::dyn_cast<clang::TagDecl>(tag.getDeclContext());
  const bool is_hidden = tag.getAccess() == clang::AS_private || tag.getAccess() == clang::AS_protected;
  return tag.hasNameForLinkage() && !is_hidden && tag.getParentFunctionOrMethod() == nullptr &&
         (owner == nullptr || has_public_name(*owner));
}

bool has_public_name(const clang::TemplateArgument& argument) {
  if (argument.getKind() == clang::TemplateArgument::Pack) {
    return std::ranges::all_of(argument.pack_elements(), [](const auto& one) { return has_public_name(one); });
  }
  if (argument.getKind() != clang::TemplateArgument::Type)
    return argument.getKind() == clang::TemplateArgument::Integral;
  const clang::Type* element = argument.getAsType().getTypePtr();
  while (element != element->getPointeeOrArrayElementType()) element = element->getPointeeOrArrayElementType();
  const clang::TagDecl* tag = element->getAsTagDecl();
  if (tag == nullptr) return true;
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
  return has_public_name(*tag) &&
         (instance == nullptr || has_public_name(clang::TemplateArgument(instance->getTemplateArgs().asArray())));
}

class LauncherWriter {
 public:
  LauncherWriter(const ProgramScan& scan, HostTypes& types, clang::ASTContext& context)
      : scan_(scan), types_(types), context_(context) {}

  Launchers run() && {
    for (const FunctionDecl* kernel : scan_.kernels) {
      if (const std::string problem = problem_with(*kernel); !problem.empty()) {
        result_.warnings.push_back(concat("'", qualified_name(*kernel), "' gets no launcher, as ", problem));
        continue;
      }
      add_launcher(*kernel);
      if (kernel->getDescribedFunctionTemplate() == nullptr) list(*kernel);
    }
    for (const FunctionDecl* instance : scan_.launched) {
      if (has_public_name(clang::TemplateArgument(instance->getTemplateSpecializationArgs()->asArray()))) {
        list(*instance);
      } else {
        result_.warnings.push_back(
            concat("a launch of '", qualified_name(*instance),
                   "' is not listed, as only the code around it can name its template arguments"));
      }
    }
    for (size_t i = 0; i < types_.records().size(); ++i) add_assertions(*types_.records()[i], i);
    return std::move(result_);
  }

 private:
  static std::string problem_with(const FunctionDecl& kernel) {
    if (kernel.isCXXClassMember() || kernel.getFriendObjectKind() != clang::Decl::FOK_None)
      return "it is defined in a class";
    const auto is_reference = [](const clang::ParmVarDecl* parameter) {
      return parameter->getType()->isReferenceType();
    };
    if (std::ranges::any_of(kernel.parameters(), is_reference)) return "it takes a reference";
    const clang::TemplateParameterList* parameters = kernel.getDescribedTemplateParams();
    const bool takes_template =
        parameters != nullptr && std::ranges::any_of(*parameters, llvm::IsaPred<clang::TemplateTemplateParmDecl>);
    return takes_template ? "one of its template parameters is a template" : "";
  }

  std::string qualified_name(const FunctionDecl& kernel) const {
    std::string name;
    llvm::raw_string_ostream stream(name);
    kernel.printQualifiedName(stream, types_.policy());
    return name;
  }

  bool is_overloaded(const FunctionDecl& kernel) const {
    const auto found = kernel.getDeclContext()->getRedeclContext()->lookup(kernel.getDeclName());
    return std::distance(found.begin(), found.end()) > 1;
  }

  /// Returns an expression for the kernel's name at run time. `arguments` are TypeArguments and ValueArguments.
  std::string name_code(const FunctionDecl& kernel, const std::vector<std::string>& arguments,
                        const std::vector<std::string>& parameter_types) const {
    std::string code = quote(qualified_name(kernel));
    if (kernel.getPrimaryTemplate() != nullptr || kernel.getDescribedFunctionTemplate() != nullptr) {
      code = concat(quote(qualified_name(kernel) + "<"), " + whittle_spell<", join(arguments, ", "), ">() + \">\"");
    }
    if (!is_overloaded(kernel)) return code;
    return concat("\"static_cast<\" + whittle_spell<::whittle::TypeArgument<void (*)(", join(parameter_types, ", "),
                  ")>>() + \">(&\" + ", code, " + \")\"");
  }

  void add_launcher(const FunctionDecl& kernel) {
    std::string head = "inline ";
    std::vector<std::string> arguments;
    if (const clang::TemplateParameterList* list = kernel.getDescribedTemplateParams()) {
      head = types_.spell(*list);
      for (const clang::NamedDecl* parameter : *list) {
        arguments.push_back(concat("::whittle::", llvm::isa<clang::TemplateTypeParmDecl>(parameter) ? "Type" : "Value",
                                   "Argument<", HostTypes::name_of_parameter(*parameter, arguments.size()), ">",
                                   parameter->isParameterPack() ? "..." : ""));
      }
    }
    std::vector<std::string> declared{"const ::whittle::Stream& whittle_stream",
                                      "const ::whittle::LaunchConfig& whittle_config"};
    std::vector<std::string> types;
    std::string passed;
    for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
      const std::string name = HostTypes::name_of_parameter(*parameter, types.size());
      const std::string_view dots = parameter->isParameterPack() ? "..." : "";
      declared.push_back(
          types_.spell(parameter->getType().getNonPackExpansionType().getUnqualifiedType(), concat(dots, name)));

      types.push_back(concat("decltype(", name, ")", dots));
      passed += concat(", ", name, dots);
    }
    // Default arguments are taken from the end, for as long as they are constants.
    for (unsigned i = kernel.getNumParams(); i != 0 && kernel.getParamDecl(i - 1)->hasDefaultArg(); --i) {
      const clang::ParmVarDecl& parameter = *kernel.getParamDecl(i - 1);
      const std::string value = types_.spell_constant(*parameter.getDefaultArg(), parameter.getType());
      if (value.empty()) break;
      declared[i + 1] += " = " + value;
    }
    head += concat("void ", kernel.getName().str(), "(", join(declared, ", "), ")");
    result_.signatures += in_namespaces_of(kernel, head + ";\n");
    const std::string body =
        concat("  static const ::whittle::BoundKernel<", join(types, ", "), "> whittle_kernel(whittle_source(), ",
               name_code(kernel, arguments, types), ");\n",
               "  whittle_stream.launch(whittle_kernel.in(whittle_stream.context()), whittle_config", passed, ");\n");
    result_.functions += "\n" + in_namespaces_of(kernel, concat(head, " {\n", body, "}\n"));
  }

  void add_arguments(llvm::ArrayRef<clang::TemplateArgument> given, std::vector<std::string>& plain,
                     std::vector<std::string>& wrapped) {
    for (const clang::TemplateArgument& argument : given) {
      if (argument.getKind() == clang::TemplateArgument::Pack) {
        add_arguments(argument.pack_elements(), plain, wrapped);
        continue;
      }
      const bool is_type = argument.getKind() == clang::TemplateArgument::Type;
      plain.push_back(is_type ? types_.spell(argument.getAsType())
                              : concat("static_cast<", types_.spell(argument.getIntegralType()), ">(",
                                       llvm::toString(argument.getAsIntegral(), 10), ")"));
      wrapped.push_back(concat("::whittle::", is_type ? "Type" : "Value", "Argument<", plain.back(), ">"));
    }
  }

  void list(const FunctionDecl& kernel) {
    std::vector<std::string> plain;
    std::vector<std::string> wrapped;
    std::string name = qualified_name(kernel);
    if (const clang::TemplateArgumentList* arguments = kernel.getTemplateSpecializationArgs()) {
      add_arguments(arguments->asArray(), plain, wrapped);
      name += concat("<", join(plain, ", "), ">");
    }
    std::vector<std::string> types;
    for (const clang::ParmVarDecl* parameter : kernel.parameters())
      types.push_back(types_.spell(parameter->getType().getUnqualifiedType()));
    result_.names.push_back(
        is_overloaded(kernel) ? concat("static_cast<void (*)(", join(types, ", "), ")>(&", name, ")") : name);
    result_.name_code.push_back(name_code(kernel, wrapped, types));
  }

  /// Both compilers check the same numbers, so they agree with each other.
  void add_assertions(const clang::CXXRecordDecl& record, size_t index) {
    const clang::QualType type = context_.getCanonicalTagType(&record);
    if (!has_public_name(clang::TemplateArgument(type))) return;
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    const std::string name = type.getAsString(types_.policy());
    const std::string alias = concat("WhittleLayout", index);
    const auto add = [&](const std::string& on_host, const std::string& on_device, int64_t bytes,
                         const std::string& what) {
      const auto line = [&](const std::string& expression, std::string_view side) {
        return concat("static_assert(", expression, " == ", bytes, ", ",
                      quote(concat(what, " of ", name, " is not the same on the ", side, " as when it was bound")),
                      ");\n");
      };
      result_.host_assertions += line(on_host, "host");
      result_.device_assertions += line(on_device, "device");
    };
    result_.host_assertions += concat("using ", alias, " = ", name, ";\n");
    result_.device_assertions += concat("using ", alias, " = ", name, ";\n");
    add(concat("sizeof(", alias, ")"), concat("sizeof(", alias, ")"), layout.getSize().getQuantity(), "the size");
    add(concat("alignof(", alias, ")"), concat("alignof(", alias, ")"), layout.getAlignment().getQuantity(),
        "the alignment");
    if (context_.getSourceManager().isInSystemHeader(record.getLocation())) return;
    for (const clang::FieldDecl* field : record.fields()) {
      if (field->getName().empty() || field->getAccess() != clang::AS_public) continue;
      const std::string member = field->getName().str();
      // A macro may give a header's type another member of the same size, such as a pointer to something else.
      if (!context_.getSourceManager().isInMainFile(record.getLocation()) &&
          has_public_name(clang::TemplateArgument(field->getType().getCanonicalType()))) {
        result_.host_assertions += concat(
            "static_assert(::std::is_same_v<decltype(", alias, "::", member, "), ",
            field->getType().getCanonicalType().getAsString(types_.policy()), ">, ",
            quote(concat("the type of '", member, "' of ", name, " is not the same on the host as when it was bound")),
            ");\n");
      }
      if (field->isBitField() || !record.isStandardLayout()) continue;
      add(concat("offsetof(", alias, ", ", member, ")"),
          concat("(unsigned long)__INTADDR__(&((", alias, "*)0)->", member, ")"),
          static_cast<int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8),
          concat("the offset of '", member, "'"));
    }
  }

  const ProgramScan& scan_;
  HostTypes& types_;
  clang::ASTContext& context_;
  Launchers result_;
};

}  // namespace

Launchers write_launchers(const ProgramScan& scan, HostTypes& types, clang::ASTContext& context) {
  return LauncherWriter(scan, types, context).run();
}

}  // namespace whittle::clang_tool
