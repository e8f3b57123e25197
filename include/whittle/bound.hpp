#pragma once

#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "whittle/jit.hpp"
#include "whittle/module.hpp"
#include "whittle/stream.hpp"

// The headers that `whittle-clang bind` writes are built from these types and functions.

namespace whittle {

template <class T>
struct TypeArgument {};
template <auto V>
struct ValueArgument {};

/// Returns each TypeArgument or ValueArgument as device source spells it, with commas between. `host_prefix` is the
/// namespace, with its `::`, in which the host has its copies of the source's types.
std::string spell_arguments(const std::string& host_prefix, std::initializer_list<const std::type_info*> arguments);

/// Device source that a program carries. Any thread may use it.
class BoundSource {
 public:
  explicit BoundSource(Request request);

  /// The request's `kernels` are the plain kernels, and the instantiations that the file's host code launched.
  const Request& request() const;
  /// Compiles those kernels into the caches. A program may do that ahead of time, without a GPU.
  Image compile(const std::string& arch = {}, const Compiler& compiler = default_compiler()) const;
  /// Returns the module that those kernels share, and with it their global variables.
  Module module(const Context& context) const;
  /// Returns one of those kernels, or any other instantiation, which then has a module of its own.
  Kernel kernel(const Context& context, const std::string& name) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// One kernel of a BoundSource, compiled and loaded by the first launch in each context.
template <class... Parameters>
class BoundKernel {
 public:
  BoundKernel(BoundSource source, std::string name) : source_(std::move(source)), name_(std::move(name)) {}

  TypedKernel<Parameters...> in(const Context& context) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const TypedKernel<Parameters...>& loaded : loaded_) {
      if (loaded.kernel().context() == context) return loaded;
    }
    return loaded_.emplace_back(source_.kernel(context, name_));
  }

 private:
  BoundSource source_;
  std::string name_;
  mutable std::mutex mutex_;
  mutable std::vector<TypedKernel<Parameters...>> loaded_;
};

}  // namespace whittle
