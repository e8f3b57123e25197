#include "allocator.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace whittle::cli {

// NVRTC spends much of a short compile faulting in pages that malloc has just given back. So keep a heap that never
// shrinks, and ask for huge pages in it.
void tune_allocator() {
  constexpr int kReserve = 512 << 20;  // This is only address space.
  constexpr uintptr_t kHugePage = 2 << 20;
  // The heap starts with small pages, which suffice for a hit. Clearing a huge page would take a tenth of a hit's time.
  constexpr uintptr_t kSmallStart = 1 << 20;
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);
  // NOLINTBEGIN(*-no-malloc,performance-no-int-to-ptr)
  void* volatile reserve = std::malloc(kReserve);
  const auto top = reinterpret_cast<uintptr_t>(reserve);
  std::free(reserve);
  const uintptr_t start = (top + kSmallStart + kHugePage) / kHugePage * kHugePage;
  if (top == 0 || ::madvise(reinterpret_cast<void*>(start), kReserve - 2 * kHugePage, MADV_HUGEPAGE) != 0) return;
  // This block is never touched or freed. It leaves kSmallStart bytes before the first huge page.
  [[maybe_unused]] static void* volatile const skipped = std::malloc(start - kSmallStart - top);
  // NOLINTEND(*-no-malloc,performance-no-int-to-ptr)
}

}  // namespace whittle::cli
