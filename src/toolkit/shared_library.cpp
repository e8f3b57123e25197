#include "toolkit/shared_library.hpp"

#include <dlfcn.h>

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {

SharedLibrary::SharedLibrary(const std::string& name, const std::string& remedy)
    : name_(name), remedy_(remedy), handle_(::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw Error(ErrorKind::environment, concat("cannot load ", ::dlerror(), "; ", remedy));
}

void* SharedLibrary::address_of(const char* symbol) const { return ::dlsym(handle_, symbol); }

void SharedLibrary::fail_for(const char* symbol) const {
  throw Error(ErrorKind::environment, concat("'", name_, "' has no ", symbol, "; ", remedy_));
}

}  // namespace whittle::toolkit
