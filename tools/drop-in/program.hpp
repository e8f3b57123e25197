#pragma once

#include <optional>
#include <span>

#include "real_library.hpp"
#include "whittle/image.hpp"

namespace whittle::drop_in {

enum class Part { ptx, cubin, ltoir, log };

/// What Whittle knows of one nvrtcProgram. The handle is the real library's, and that has been told all but the
/// compile. So whatever is unusual, such as a call in the wrong order, is left to it, and its answer is the real one.
class Program {
 public:
  Program(RealLibrary& library, Handle handle, const char* source, const char* name, std::span<const char* const> texts,
          std::span<const char* const> names);

  RealLibrary& library() const { return library_; }
  /// The real library, in the state in which it would be without Whittle. From now on it does all the work.
  RealLibrary& hand_over();

  Status add_name(const char* expression);
  Status compile(int count, const char* const* options);
  /// Empty or null where the real library must be asked. Text comes with its final zero.
  std::optional<std::string_view> output(Part part) const;
  const char* lowered_name(std::string_view expression) const;

 private:
  Status compile_really() const;

  RealLibrary& library_;
  Handle handle_;
  Request request_;
  bool is_handed_over_ = false;
  std::optional<Image> image_;  ///< It stays after a hand-over, since the caller may hold its names.
};

}  // namespace whittle::drop_in
