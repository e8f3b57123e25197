#pragma once

#include <mutex>
#include <string>

#include "api.hpp"
#include "lookup.hpp"

namespace whittle::compile {
class Pipeline;
}

namespace whittle::drop_in {

/// A libnvrtc that the program has loaded. These objects are never destroyed.
class RealLibrary {
 public:
  /// The one that holds the function.
  static RealLibrary& holding(void* function);
  /// The one that code at this address would have called. Where the program has none, the one that Whittle would use,
  /// and null if there is none.
  static RealLibrary* called_from(void* caller);

  /// An internal error where this release has no such function.
  template <class... Arguments>
  Status call(const char* name, Arguments... arguments) const {
    auto* const function = reinterpret_cast<Status (*)(Arguments...)>(find(name));
    return function == nullptr ? kInternalError : function(arguments...);
  }
  void* find(const char* name) const { return find_symbol(handle_, name); }
  /// Throws Error.
  compile::Pipeline& pipeline();

 private:
  RealLibrary(std::string path, void* handle) : path_(std::move(path)), handle_(handle) {}

  std::string path_;
  void* handle_;
  std::mutex mutex_;
  compile::Pipeline* pipeline_ = nullptr;
};

/// What a lookup of NVRTC's `name` in the scope of the code at `caller` would find without this library, or null.
void* find_real(const char* name, void* caller);
bool is_ours(void* address);
void* own_handle();

}  // namespace whittle::drop_in
