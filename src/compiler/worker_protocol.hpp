#pragma once

#include "compiler/executor.hpp"
#include "compiler/request_fields.hpp"
#include "headers/embedded.hpp"
#include "support/archive.hpp"

// These are the bodies of the messages about compiles. workers/channel.hpp lists all the kinds of message.

namespace whittle {

void fields(auto& archive, Phase& p) { archive(p.name, p.start, p.seconds, p.in_background); }
void fields(auto& archive, FileTokens& t) { archive(t.file, t.before, t.after); }

namespace compiler {

struct Handshake {
  std::string build;  ///< A worker from another build refuses to serve.
  std::string nvrtc;
  Caller caller = Caller::library;

  friend void fields(auto& archive, Handshake& h) { archive(h.build, h.nvrtc, h.caller); }
};

inline std::string encode_handshake(const toolkit::Installation& installation, Caller caller) {
  return encode(Handshake{std::string(headers::build_identity()), installation.as_found, caller});
}

/// A task carries whatever the request takes from the parent's state, which may change while the worker lives.
struct WorkerTask {
  Request request;  ///< It holds its source text and its target.
  bool target_is_default = false;
  std::string working_folder;
  FileListing sent{};

  friend void fields(auto& archive, WorkerTask& t) {
    archive(t.request, t.target_is_default, t.working_folder, t.sent);
  }
};

struct WorkerResult {
  Compiled compiled;
  std::vector<Phase> phases;

  friend void fields(auto& archive, WorkerResult& r) {
    archive(r.compiled.image, r.compiled.dependencies, r.compiled.reused_index, r.compiled.tokens, r.compiled.cache,
            r.compiled.is_found_by_slice, r.phases);
  }
};

}  // namespace compiler
}  // namespace whittle
