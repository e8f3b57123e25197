#pragma once

#include <cuda.h>

#include <memory>

#include "whittle/context.hpp"

namespace whittle {

/// A point in a stream, set by Stream::record.
class Event {
 public:
  explicit Event(const Context& context);
  /// Whittle never destroys a borrowed event.
  static Event borrow(CUevent handle, const Context& context = Context::current());

  CUevent handle() const { return handle_.get(); }
  bool is_done() const;
  void synchronize() const;
  /// This waits for the event. Both events must have been recorded.
  double seconds_since(const Event& start) const;

 private:
  Event(const Context& context, std::shared_ptr<CUevent_st> handle) : context_(context), handle_(std::move(handle)) {}

  Context context_;
  std::shared_ptr<CUevent_st> handle_;
};

}  // namespace whittle
