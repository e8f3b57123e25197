#include "whittle/bound.hpp"

#include <algorithm>
#include <map>

#include "image/ptx.hpp"
#include "runtime/context_state.hpp"
#include "support/text.hpp"

namespace whittle {

struct BoundSource::State {
  Request request;
  std::mutex mutex{};
  std::map<unsigned long long, Module>
      modules{};  ///< These are never unloaded, since their global variables hold the user's data.
};

BoundSource::BoundSource(Request request) : state_(new State{std::move(request)}) {}

const Request& BoundSource::request() const { return state_->request; }

Image BoundSource::compile(const std::string& arch, const Compiler& compiler) const {
  Request request = state_->request;
  if (request.arch.empty()) request.arch = arch;
  return compiler.compile(request);
}

Module BoundSource::module(const Context& context) const {
  const std::lock_guard lock(state_->mutex);
  const auto known = state_->modules.find(context.id());
  if (known != state_->modules.end()) return known->second;
  return state_->modules.emplace(context.id(), context.load(compile(runtime::arch_to_request(context)))).first->second;
}

Kernel BoundSource::kernel(const Context& context, const std::string& name) const {
  if (std::ranges::count(state_->request.kernels, name) != 0) return module(context).kernel(name);
  Request request = state_->request;
  request.kernels = {name};
  if (request.arch.empty()) request.arch = runtime::arch_to_request(context);
  return context.load(default_compiler().compile(request)).kernel(name);
}

std::string spell_arguments(const std::string& host_prefix, std::initializer_list<const std::type_info*> arguments) {
  std::vector<std::string> spellings;
  for (const std::type_info* argument : arguments) {
    const std::string wrapped = image::demangle(concat("_Z", argument->name()));
    std::string name(trim(after(std::string_view(wrapped).substr(0, wrapped.size() - 1), "<")));
    for (size_t at = 0; !host_prefix.empty() && (at = name.find(host_prefix, at)) != std::string::npos;) {
      name.erase(at, host_prefix.size());
    }
    spellings.push_back(std::move(name));
  }
  return join(spellings, ", ");
}

}  // namespace whittle
