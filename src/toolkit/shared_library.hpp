#pragma once

#include <string>

namespace whittle::toolkit {

/// A library opened with dlopen. It is never closed: NVIDIA's libraries keep threads and exit handlers.
class SharedLibrary {
 public:
  /// Throws an environment Error, which ends with `remedy`.
  SharedLibrary(const std::string& name, const std::string& remedy);

  /// Returns null if the library has no such function.
  template <class Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }
  /// Throws if the library has no such function.
  template <class Function>
  Function* require(const char* symbol) const {
    if (auto* function = find<Function>(symbol)) return function;
    fail_for(symbol);
  }

 private:
  void* address_of(const char* symbol) const;
  [[noreturn]] void fail_for(const char* symbol) const;

  std::string name_;
  std::string remedy_;
  void* handle_;
};

}  // namespace whittle::toolkit

/// Declares a member that points to the function of the same name in `library_`.
#define WHITTLE_FUNCTION(name) decltype(::name)* const name = library_.require<decltype(::name)>(#name)
