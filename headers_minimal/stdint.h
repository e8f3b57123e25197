// The types are those of x86-64 and AArch64 Linux, as with nvcc.
#pragma once

#define WHITTLE_INTEGERS(prefix, T)            \
  typedef signed T int##prefix##_t;            \
  typedef unsigned T uint##prefix##_t;         \
  namespace std {                              \
  using ::int##prefix##_t;                     \
  using ::uint##prefix##_t;                    \
  }
WHITTLE_INTEGERS(8, char) WHITTLE_INTEGERS(16, short)
WHITTLE_INTEGERS(32, int) WHITTLE_INTEGERS(64, long)
WHITTLE_INTEGERS(_least8, char) WHITTLE_INTEGERS(_least16, short)
WHITTLE_INTEGERS(_least32, int) WHITTLE_INTEGERS(_least64, long)
WHITTLE_INTEGERS(_fast8, char) WHITTLE_INTEGERS(_fast16, long)
WHITTLE_INTEGERS(_fast32, long) WHITTLE_INTEGERS(_fast64, long)
WHITTLE_INTEGERS(ptr, long) WHITTLE_INTEGERS(max, long)
#undef WHITTLE_INTEGERS

// libcu++ gives some of these macros other values and types, so it must come first if it comes at all.
#if __cplusplus >= 201703L && __has_include(<cuda/std/cstdint>)
#include <cuda/std/cstdint>
#endif

#define INT8_MAX 127
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX 255
#define INT8_C(n) n
#define UINT8_C(n) n
#define INT16_MAX 32767
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX 65535
#define INT16_C(n) n
#define UINT16_C(n) n
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615UL
#define INT64_C(n) n##L
#define UINT64_C(n) n##UL
#define INT_LEAST8_MAX INT8_MAX
#define INT_LEAST8_MIN INT8_MIN
#define UINT_LEAST8_MAX UINT8_MAX
#define INT_LEAST16_MAX INT16_MAX
#define INT_LEAST16_MIN INT16_MIN
#define UINT_LEAST16_MAX UINT16_MAX
#define INT_LEAST32_MAX INT32_MAX
#define INT_LEAST32_MIN INT32_MIN
#define UINT_LEAST32_MAX UINT32_MAX
#define INT_LEAST64_MAX INT64_MAX
#define INT_LEAST64_MIN INT64_MIN
#define UINT_LEAST64_MAX UINT64_MAX
#define INT_FAST8_MAX INT8_MAX
#define INT_FAST8_MIN INT8_MIN
#define UINT_FAST8_MAX UINT8_MAX
#define INT_FAST16_MAX INT64_MAX
#define INT_FAST16_MIN INT64_MIN
#define UINT_FAST16_MAX UINT64_MAX
#define INT_FAST32_MAX INT64_MAX
#define INT_FAST32_MIN INT64_MIN
#define UINT_FAST32_MAX UINT64_MAX
#define INT_FAST64_MAX INT64_MAX
#define INT_FAST64_MIN INT64_MIN
#define UINT_FAST64_MAX UINT64_MAX
#define INTPTR_MAX INT64_MAX
#define INTPTR_MIN INT64_MIN
#define UINTPTR_MAX UINT64_MAX
#define INTMAX_MAX INT64_MAX
#define INTMAX_MIN INT64_MIN
#define UINTMAX_MAX UINT64_MAX
#define INTMAX_C(n) n##L
#define UINTMAX_C(n) n##UL
#define PTRDIFF_MAX INT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define SIZE_MAX UINT64_MAX
