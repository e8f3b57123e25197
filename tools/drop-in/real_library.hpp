#pragma once

#include <mutex>
#include <string>

#include "api.hpp"
#include "lookup.hpp"

namespace whittle::drop_in {

class DropInCompiler;  // Its header brings in nvrtc.h, whose declarations clash with those of api.hpp.

/// A libnvrtc that the program has loaded. These objects are never destroyed.
class RealLibrary {
 public:
  /// Returns the library that holds the function.
  static RealLibrary& holding(void* function);
  /// Returns the library that code at this address would have called. If the program has none, it returns the one that
  /// Whittle would use, or null.
  static RealLibrary* called_from(void* caller);

  /// Returns an internal error if this release has no such function.
  template <class... Arguments>
  Status call(const char* name, Arguments... arguments) const {
    auto* const function = reinterpret_cast<Status (*)(Arguments...)>(find(name));
    return function == nullptr ? kInternalError : function(arguments...);
  }
  void* find(const char* name) const { return find_symbol(handle_, name); }
  /// Returns what compiles in this library's place. Throws Error.
  DropInCompiler& compiler();

 private:
  RealLibrary(std::string path, void* handle) : path_(std::move(path)), handle_(handle) {}

  std::string path_;
  void* handle_;
  std::mutex mutex_;
  DropInCompiler* compiler_ = nullptr;
};

/// Returns what the code at `caller` would find for NVRTC's `name` without the drop-in, or null.
void* find_real(const char* name, void* caller);
bool is_ours(void* address);
void* own_handle();

}  // namespace whittle::drop_in
