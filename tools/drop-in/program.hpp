#pragma once

#include <optional>
#include <span>

#include "real_library.hpp"
#include "whittle/image.hpp"

namespace whittle::drop_in {

enum class Part { ptx, cubin, ltoir, log };

/// Holds what Whittle knows of one nvrtcProgram. The handle is the real library's, which has been told of every call
/// except the compile. So anything unusual, such as a call in the wrong order, is left to it, and gets the real answer.
class Program {
 public:
  Program(RealLibrary& library, Handle handle, const char* source, const char* name, std::span<const char* const> texts,
          std::span<const char* const> names);

  RealLibrary& library() const { return library_; }
  /// Brings the real library into the state that it would have without Whittle. From then on it does all the work.
  RealLibrary& hand_over();

  Status add_name(const char* expression);
  Status compile(int count, const char* const* options);
  /// These return nothing or null if the real library must be asked. Text comes with its final zero.
  std::optional<std::string_view> output(Part part) const;
  const char* lowered_name(std::string_view expression) const;

 private:
  Status compile_really() const;
  Status compile_really(int count, const char* const* options) const;

  RealLibrary& library_;
  Handle handle_;
  Request request_;
  std::vector<std::string> options_;  ///< These are the caller's. The request may have fewer.
  bool is_handed_over_ = false;
  std::optional<Image> image_;  ///< It stays after a hand-over, since the caller may hold its names.
  std::string log_;
};

}  // namespace whittle::drop_in
