#pragma once

#include <memory>

#include "runtime/queue_tracker.hpp"
#include "whittle/context.hpp"

namespace whittle::runtime {

/// Returns markers that are made of events. Unlike a written value or a host function, an event takes no slot in the
/// queue.
/// The context must be current whenever they are used.
std::unique_ptr<StreamMarkers> event_markers(const Context& context, std::shared_ptr<CUstream_st> stream);

}  // namespace whittle::runtime
