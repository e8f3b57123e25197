#pragma once

#include <vector>

#include "slice/reach/reach.hpp"

// NVRTC compiles host code once it is told not to reject it, but it lacks some of GCC's extensions, and the work is
// wasted unless it instantiates a kernel. So a slice for nvcc holds as little host code as it can.

namespace whittle::slice {

/// Tells whether only the host can use this function or variable, as far as its own declaration says.
bool is_host_code(const Piece& piece, const Policy& policy);

/// Returns the first piece for which NVRTC is sure to reject the unit, whatever the slice, or null.
const Piece* find_rejected_host_code(const Unit& unit, const Policy& policy);

/// Tells whether the text of options or of a pragma may switch off NVRTC's errors for host code.
bool may_suppress_host_errors(std::string_view text);

/// Says what becomes of each piece of a unit for nvcc. For NVRTC's own dialect, it marks nothing.
class HostPieces {
 public:
  /// The unit must outlive this object.
  HostPieces(const Unit& unit, const Policy& policy);

  /// No slice may hold what needs a standard header that has no stand-in, nor with HostCode::omitted, the host's code.
  const std::vector<bool>& barred() const { return barred_; }
  /// No declaration gives these pieces to the device.
  const std::vector<bool>& only_for_host() const { return only_for_host_; }
  /// Tells whether the program may run this code, and it may instantiate a kernel.
  bool is_launching_root(PieceId id) const;
  /// Says how the piece is written if it is kept. It `is_rejected` if NVRTC could not compile it.
  Rewrite rewrite_of(PieceId id, bool is_rejected) const;

 private:
  bool may_be_run(const Piece& piece) const;
  void find_launchers();

  const Unit& unit_;
  std::vector<bool> barred_ = std::vector<bool>(unit_.pieces.size());
  std::vector<bool> only_for_host_ = barred_;
  std::vector<bool> may_launch_ = barred_;
  bool has_small_headers_ = false;
  bool has_launching_root_ = false;
};

}  // namespace whittle::slice
