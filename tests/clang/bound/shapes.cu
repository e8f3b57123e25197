// Each kind of signature that a launcher must carry to the host.
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>

#include "detail/twice.cuh"
#include "span.h"

constexpr int kLanes = 3;
enum class Mode : short { plain, doubled = 7 };
typedef struct {
  char tag;
  double weight;
} Tagged;
#pragma pack(push, 1)
struct Packed {
  char tag;
  int value;
};
#pragma pack(pop)
struct alignas(32) Node {
  struct Limits {
    float low = -1.5f, high;
  } limits;
  union {
    int whole;
    unsigned char bytes[4];
  };
  unsigned flag : 3;
  Node* next;
  Tagged tagged[kLanes];
  float4 color;
  __device__ int lane() const { return threadIdx.x; }
};
template <class T>
struct Wide {
  using Type = T;
};
template <>
struct Wide<float> {
  using Type = double;
};
template <class T, int N = kLanes>
struct Vec {
  T items[N];
  typename Wide<T>::Type sum;
};

__device__ int counter;
__global__ void bump(int step = 5) { counter += step; }
__global__ void read_counter(int* __restrict__ out) { *out = counter; }
__global__ void set(int* out) { *out = SHAPES_ANSWER; }
__global__ void set(float* out, std::uint8_t) { *out = 0.5f; }
static __global__ void inspect(Node node, const Packed packed, __half half, double* out) {
  *out =
      node.tagged[2].weight + node.limits.low + node.flag + node.bytes[0] + node.color.w + packed.value + float(half);
}
namespace geo {
__global__ void fill(Span span, int* out) {
  for (int i = 0; i < span.count; ++i) out[span.first + i] = twice(i);
}
}  // namespace geo
template <class T, int N, Mode M = Mode::plain>
__global__ void total(Vec<T, N> vec, typename Wide<T>::Type* out) {
  *out = vec.sum;
  for (T item : vec.items) *out += M == Mode::doubled ? 2 * item : item;
}
template <class... T>
__global__ void add_all(int* out, T... values) {
  *out = (int(values) + ...);
}

template <class T>
void launch_total() {
  total<T, 2, Mode::doubled><<<1, 1>>>({}, nullptr);
}
int main() {
#ifdef NEVER
  puts("}");
#endif
  launch_total<float>();
  add_all<<<1, 1>>>(nullptr, 'a', 2u);
  std::printf("%d\n", host_secret());
}
