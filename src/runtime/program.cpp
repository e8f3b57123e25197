#include "whittle/program.hpp"

#include <algorithm>
#include <list>

#include "compiler/job.hpp"
#include "runtime/context_state.hpp"
#include "runtime/shared_variables.hpp"
#include "support/text.hpp"

namespace whittle {

class Program::State {
 public:
  State(Request request, Compiler compiler)
      : request_(compiler::with_source_text(std::move(request))), compiler_(std::move(compiler)) {}

  const Request& request() const { return request_; }

  std::vector<Image> compile_each(Request request, const std::vector<std::string>& names) const {
    std::vector<Request> requests;
    request.names.clear();
    for (const std::string& name : names) requests.emplace_back(request).kernels = {name};
    if (requests.size() == 1) return {compiler_.compile(requests[0])};
    std::vector<Image> images;
    for (std::future<Image>& image : compiler_.compile_all(std::move(requests))) images.push_back(image.get());
    return images;
  }

  std::vector<Kernel> kernels(const std::vector<std::string>& names, const Context& context) {
    InContext& loaded = in(context);
    std::vector<std::string> missing;
    for (const std::string& name : names) {
      if (!find(name, loaded)) missing.push_back(name);
    }
    // The lock is not held meanwhile, so that other threads can get their kernels.
    if (!missing.empty()) load(missing, compile_each(runtime::for_context(request_, context), missing), loaded);
    std::vector<Kernel> kernels;
    kernels.reserve(names.size());
    const std::lock_guard lock(loaded.kernels_mutex);
    for (const std::string& name : names) kernels.push_back(loaded.kernels.at(name));
    return kernels;
  }

  DeviceMemory global(const std::string& name, const Context& context) {
    InContext& loaded = in(context);
    const std::lock_guard lock(loaded.modules_mutex);
    if (loaded.sharing.is_empty()) load_whole_source({}, loaded);
    return loaded.sharing.global(name);
  }

 private:
  struct InContext {
    explicit InContext(const Context& its_context) : context(its_context), sharing(its_context) {}

    Context context;
    std::mutex modules_mutex;  ///< This guards `sharing`, and is held while the first of its modules compiles.
    runtime::SharingModules sharing;
    std::mutex kernels_mutex;
    std::map<std::string, Kernel> kernels;
  };

  InContext& in(const Context& context) {
    const std::lock_guard lock(mutex_);
    const auto known = std::ranges::find(contexts_, context, &InContext::context);
    return known != contexts_.end() ? *known : contexts_.emplace_back(context);
  }

  static void remember(const std::string& name, const Kernel& kernel, InContext& loaded) {
    const std::lock_guard lock(loaded.kernels_mutex);
    loaded.kernels.emplace(name, kernel);
  }

  /// Tells whether the kernel is loaded, under this name or as part of a sharing module.
  static bool find(const std::string& name, InContext& loaded) {
    if (const std::lock_guard lock(loaded.kernels_mutex); loaded.kernels.contains(name)) return true;
    const std::lock_guard lock(loaded.modules_mutex);
    const std::optional<Kernel> kernel = loaded.sharing.find_kernel(name, {});
    if (kernel) remember(name, *kernel, loaded);
    return kernel.has_value();
  }

  void load(const std::vector<std::string>& names, const std::vector<Image>& images, InContext& loaded) const {
    std::vector<size_t> sharers;
    for (size_t i = 0; i < names.size(); ++i) {
      if (runtime::may_share_state(images[i])) {
        sharers.push_back(i);
      } else {
        remember(names[i], loaded.context.load(images[i]).kernel(names[i]), loaded);
      }
    }
    if (sharers.empty()) return;
    const std::lock_guard lock(loaded.modules_mutex);
    std::vector<std::string> instantiations;
    for (const size_t i : sharers) {
      // The module has the other kernels anyway, so its key does not depend on which of them comes first.
      if (contains(names[i], "<")) instantiations.push_back(names[i]);
    }
    if (loaded.sharing.is_empty()) load_whole_source(instantiations, loaded);
    for (const size_t i : sharers) {
      const std::optional<Kernel> kernel = loaded.sharing.find_kernel(names[i], images[i].symbol(names[i]));
      remember(names[i], kernel ? *kernel : loaded.sharing.load_later(images[i]), loaded);
    }
  }

  void load_whole_source(const std::vector<std::string>& instantiations, InContext& loaded) const {
    Request whole = runtime::for_context(request_, loaded.context);
    for (const auto* more : {&request_.kernels, &instantiations}) {
      for (const std::string& name : *more) {
        if (std::ranges::count(whole.names, name) == 0) whole.names.push_back(name);
      }
    }
    whole.kernels.clear();
    loaded.sharing.load_first(compiler_.compile(whole));
  }

  const Request request_;
  const Compiler compiler_;
  std::mutex mutex_;
  std::list<InContext> contexts_;
};

Program::Program(Request request, Compiler compiler)
    : state_(std::make_shared<State>(std::move(request), std::move(compiler))) {}

Kernel Program::kernel(const std::string& name, const Context& context) const { return kernels({name}, context)[0]; }

std::vector<Kernel> Program::kernels(const std::vector<std::string>& names, const Context& context) const {
  return state_->kernels(names, context);
}

DeviceMemory Program::global(const std::string& name, const Context& context) const {
  return state_->global(name, context);
}

Image Program::image(const std::string& name) const { return images({name})[0]; }

std::vector<Image> Program::images(const std::vector<std::string>& names) const {
  return state_->compile_each(state_->request(), names);
}

}  // namespace whittle
