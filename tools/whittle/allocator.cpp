#include "allocator.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace whittle::cli {

// NVRTC spends much of a short compile faulting in pages that malloc has just given back. So keep one heap that never
// shrinks, and ask for huge pages in it.
void tune_allocator() {
  constexpr int kReserve = 512 << 20;  // Address space only.
  constexpr uintptr_t kHugePage = 2 << 20;
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_MAX, 0);
  ::mallopt(M_TRIM_THRESHOLD, -1);
  const auto before = reinterpret_cast<uintptr_t>(::sbrk(0));
  void* volatile reserve = std::malloc(kReserve);  // NOLINT(*-no-malloc)
  std::free(reserve);                              // NOLINT(*-no-malloc)
  // A cache hit stays within the small pages at the start, and never pays for clearing a huge one.
  const uintptr_t start = (before + kHugePage) / kHugePage * kHugePage + kHugePage;
  const auto end = reinterpret_cast<uintptr_t>(::sbrk(0));
  if (end > start)
    ::madvise(reinterpret_cast<void*>(start), end - start, MADV_HUGEPAGE);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace whittle::cli
