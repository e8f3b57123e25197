#include "toolkit/jit_link.hpp"

#include "support/text.hpp"
#include "toolkit/nvrtc.hpp"
#include "whittle/error.hpp"

namespace whittle::toolkit {
namespace {

constexpr int kUnrecognizedOption = 1;

/// nvJitLink.h binds each function to the symbol of one release, so the signatures stand here.
class LinkSession {
 public:
  LinkSession(const Installation& installation, const std::vector<std::string>& options)
      : major_(Nvrtc::load(installation).release().major),
        library_(path_for(installation), "install conda's libnvjitlink or pip's nvidia-nvjitlink beside NVRTC") {
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) words.push_back(option.c_str());
    const int status =
        function<void**, uint32_t, const char**>("Create")(&handle_, static_cast<uint32_t>(words.size()), words.data());
    if (status == 0) return;
    const std::string log = handle_ != nullptr ? fetch("GetErrorLog", true) : "";
    if (handle_ != nullptr) destroy_(&handle_);
    throw Error(status == kUnrecognizedOption ? ErrorKind::usage : ErrorKind::environment,
                concat("nvJitLink does not take '", join(options, " "), "': ", trim(log)), "nvJitLinkCreate", status);
  }
  LinkSession(const LinkSession&) = delete;
  LinkSession& operator=(const LinkSession&) = delete;
  ~LinkSession() { destroy_(&handle_); }

  template <class... Arguments>
  void call(std::string_view name, Arguments... arguments) const {
    const int status = function<void*, Arguments...>(name)(handle_, arguments...);
    const std::string log = fetch("GetErrorLog", true);
    // Some releases report an undefined symbol in the log alone.
    if (status == 0 && !contains(log, "error")) return;
    std::vector<std::string> hints;
    if (contains(log, "cudaCDP") || contains(log, "cudaLaunchDevice"))
      hints.emplace_back("a kernel that launches kernels needs device_runtime");
    throw CompileError(log.empty() ? concat("nvJitLink", name, " failed with status ", status) : log, hints,
                       concat("nvJitLink", name), status);
  }

  std::string fetch(std::string_view getter, bool is_text) const {
    size_t size = 0;
    if (function<void*, size_t*>(concat(getter, "Size"))(handle_, &size) != 0 || size == 0) return {};
    std::string bytes(size, '\0');
    function<void*, char*>(getter)(handle_, bytes.data());
    if (is_text) bytes.erase(bytes.find_last_not_of('\0') + 1);
    return bytes;
  }

 private:
  std::string path_for(const Installation& installation) const {
    const std::string sibling = find_sibling(installation, "libnvJitLink.so.");
    return sibling.empty() ? concat("libnvJitLink.so.", major_) : sibling;
  }

  /// Every release of a major version exports the symbols of its first.
  template <class... Parameters>
  auto function(std::string_view name) const -> int (*)(Parameters...) {
    return library_.require<int(Parameters...)>(concat("__nvJitLink", name, "_", major_, "_0").c_str());
  }

  int major_;
  SharedLibrary library_;
  int (*destroy_)(void**) = function<void**>("Destroy");
  void* handle_ = nullptr;
};

}  // namespace

LinkOutput jit_link(const Installation& installation, const std::vector<LinkInput>& inputs,
                    const std::vector<std::string>& options) {
  const LinkSession session(installation, options);
  for (const LinkInput& input : inputs) {
    const size_t size = input.bytes.size() + (input.type == LinkInput::Type::ptx ? 1 : 0);
    session.call("AddData", input.type, input.bytes.c_str(), size, input.name.c_str());
  }
  session.call("Complete");
  return {session.fetch("GetLinkedCubin", false), session.fetch("GetInfoLog", true)};
}

}  // namespace whittle::toolkit
