#pragma once

namespace whittle::toolkit {

/// Tells whether a tool such as compute-sanitizer or Nsight Compute started this process. Such a tool changes how
/// launches queue and how long they take, so nothing that is measured under one may be stored.
bool is_under_developer_tool();

}  // namespace whittle::toolkit
