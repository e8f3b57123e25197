#pragma once

#include <string>
#include <vector>

#include "compiler/job.hpp"

namespace whittle::compiler {

/// Says which compiler a source is taken to be written for.
enum class Dialect {
  nvrtc,
  nvcc,                 ///< The host's GCC supplies the standard headers and the predefined macros.
  nvcc_with_stand_ins,  ///< Whittle supplies a small part of them.
};

/// Says when an attempt is made. It is skipped if its condition does not hold after the attempt before it has failed.
enum class Condition {
  always,
  nvrtc_might_accept,  ///< Neither the preprocessor nor the index has shown that NVRTC must reject the source.
  slicer_gave_up,
  log_may_differ,  ///< The slice has compiled, but its log is not known to be stock NVRTC's.
};

/// One way to compile a job. One in Dialect::nvcc is skipped on a machine that has no GCC.
struct Attempt {
  Condition condition = Condition::always;
  Dialect dialect = Dialect::nvrtc;
  HeaderMode header_mode = HeaderMode::sliced;
  bool strips_byte_order_marks = true;
  bool needs_byte_order_marks = false;  ///< It is skipped unless a header has one.
  bool yields_to_host_code = false;     ///< It ends before it compiles if the source has host code.
  bool seeks_stock_errors = true;       ///< If its slice fails, it tries to tell what stock headers would report.
  bool needs_stock_log = false;         ///< Its slice counts as failed unless its warnings are exactly stock NVRTC's.
};

/// Says which extra options are passed to make NVRTC report on a compile.
struct Measurements {
  bool resources = false;  ///< ptxas reports each kernel's registers and memory.
  bool phase_times = false;
};

/// A plan says how a job is to be compiled. It is made before anything compiles.
struct Plan {
  std::vector<Attempt> attempts;  ///< The first that succeeds gives the image.
  std::string fallback_reason;    ///< This says why the first attempt is not in the header mode that was asked for.
  Measurements measurements;
  bool describes_kernels = true;  ///< The image lists its kernels, or its log says why it has none.
  bool keeps_ptx = false;         ///< The image holds PTX beside a cubin, as a program of NVRTC's does.
};

Plan make_plan(const Job& job);

}  // namespace whittle::compiler
