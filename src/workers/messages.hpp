#pragma once

#include "compile/pipeline.hpp"
#include "support/archive.hpp"
#include "workers/channel.hpp"

namespace whittle {

void fields(auto& archive, Request& r) {
  archive(r.source, r.file, r.kernels, r.names, r.arch, r.emit, r.header_mode, r.headers, r.include_dirs, r.defines,
          r.options, r.strict, r.exact_header);
}
void fields(auto& archive, Phase& p) { archive(p.name, p.start, p.seconds, p.in_background); }
void fields(auto& archive, FileTokens& t) { archive(t.file, t.before, t.after); }

namespace workers {

/// The descriptor of a worker's end of the channel.
inline constexpr int kChannelDescriptor = 3;

struct Greeting {
  std::string build;  ///< A worker of another build refuses.
  std::string nvrtc;
  compile::Client client = compile::Client::trusted;

  friend void fields(auto& archive, Greeting& g) { archive(g.build, g.nvrtc, g.client); }
};

/// A request with all that it takes from the state of the parent, which may change while the worker lives.
struct Task {
  Request request;  ///< With its source and its target.
  bool target_is_default = false;
  std::string working_folder;

  friend void fields(auto& archive, Task& t) { archive(t.request, t.target_is_default, t.working_folder); }
};

struct Outcome {
  compile::Built built;
  std::vector<Phase> phases;

  friend void fields(auto& archive, Outcome& o) {
    archive(o.built.image, o.built.dependencies, o.built.reused_index, o.built.tokens, o.phases);
  }
};

template <class T>
T body_of(const Message& message) {
  std::optional<T> value = decode<T>(message.body);
  if (!value) throw ChannelClosed();
  return std::move(*value);
}

}  // namespace workers
}  // namespace whittle
