#include "real_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <map>

#include "drop_in_compiler.hpp"
#include "support/log.hpp"
#include "whittle/error.hpp"

namespace whittle::drop_in {
namespace {

constexpr const char* kAnyFunction = "nvrtcCreateProgram";

const link_map* object_at(void* address) {
  Dl_info info{};
  void* object = nullptr;
  return ::dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(object) : nullptr;
}

/// Searches a loaded library and those that it links.
void* find_from(const char* library, const char* name) {
  void* const handle = library[0] == '\0' ? nullptr : ::dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* const found = find_symbol(handle, name);
  ::dlclose(handle);
  return found != nullptr && !is_ours(found) ? found : nullptr;
}

/// This serves a call that came through a function pointer, which says nothing of who linked the function.
void* find_in_any_loaded() {
  std::string path;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* result) {
        const std::string_view name = name_of(object->dlpi_name);
        if (!name.starts_with("libnvrtc") || name.find("builtins") != std::string_view::npos) return 0;
        *static_cast<std::string*>(result) = object->dlpi_name;
        return 1;
      },
      &path);
  return find_from(path.c_str(), kAnyFunction);
}

void* load_whittles_choice() {
  try {
    const toolkit::Installation installation = toolkit::find_installation({}, toolkit::BundledHeaders::unused);
    toolkit::Nvrtc::load(installation);
    return find_from(installation.library.c_str(), kAnyFunction);
  } catch (const Error& error) {
    log_warning(error.what());
    return nullptr;
  }
}

}  // namespace

bool is_ours(void* address) { return object_at(address) == object_at(reinterpret_cast<void*>(&is_ours)); }

void* own_handle() {
  static void* const handle = ::dlopen(object_at(reinterpret_cast<void*>(&is_ours))->l_name, RTLD_LAZY | RTLD_NOLOAD);
  return handle;
}

void* find_real(const char* name, void* caller) {
  // The caller's own NVRTC comes first, since the caller is linked to that release's version of the symbol.
  const link_map* const object = object_at(caller);
  void* const own = object == nullptr ? nullptr : find_from(object->l_name, name);
  return own != nullptr ? own : find_symbol(RTLD_NEXT, name);
}

RealLibrary& RealLibrary::holding(void* function) {
  static std::mutex mutex;
  static auto* const known = new std::map<std::string, std::unique_ptr<RealLibrary>>;
  const std::string path = object_at(function)->l_name;
  // The handle is never closed, so that the library stays loaded.
  void* const handle = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  const std::lock_guard lock(mutex);
  std::unique_ptr<RealLibrary>& library = (*known)[path];
  if (!library) library.reset(new RealLibrary(path, handle));
  return *library;
}

RealLibrary* RealLibrary::called_from(void* caller) {
  void* function = find_real(kAnyFunction, caller);
  if (function == nullptr) function = find_in_any_loaded();
  if (function == nullptr) function = load_whittles_choice();
  ::dlerror();  // The program should not hear of these attempts.
  return function == nullptr ? nullptr : &holding(function);
}

DropInCompiler& RealLibrary::compiler() {
  const std::lock_guard lock(mutex_);
  if (compiler_ == nullptr) compiler_ = new DropInCompiler(path_);
  return *compiler_;
}

}  // namespace whittle::drop_in
