#pragma once

#include <memory>
#include <string>
#include <vector>

#include "toolkit/installation.hpp"

namespace clang {
class ASTContext;
class ASTUnit;
}  // namespace clang

namespace whittle::clang_tool {

enum class Language {
  host_side,    ///< This is CUDA as the host's compiler sees it.
  device_side,  ///< This is CUDA with __CUDA_ARCH__ defined.
  bare_device,  ///< This is the same, without any header of Clang's or the toolkit's.
  plain,        ///< This is plain C++.
};

/// Clang's reading of a text. It goes on after errors.
class Ast {
 public:
  /// `flags` come after those that the language needs. Throws a usage Error where Clang refuses them.
  Ast(std::string_view text, const std::string& name, Language language, const toolkit::Installation& installation,
      const std::vector<std::string>& flags);
  Ast(const Ast&) = delete;
  Ast& operator=(const Ast&) = delete;
  ~Ast();

  clang::ASTContext& context() const;
  bool has_errors() const;
  /// Throws a CompileError with Clang's diagnostics, if it has errors.
  void require_no_errors(std::vector<std::string> hints = {}) const;

 private:
  struct Diagnostics;
  std::unique_ptr<Diagnostics> diagnostics_;
  std::unique_ptr<clang::ASTUnit> unit_;
};

}  // namespace whittle::clang_tool
