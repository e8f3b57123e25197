// Each fact becomes a variable of the module, so that nvcc's PTX and Whittle's can be compared. With STAND_INS, this
// keeps to what the stand-ins have.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>
#include <iterator>
#include <limits>
#include <optional>
#include <ratio>
#include <tuple>
#include <type_traits>
#include <utility>
#ifndef STAND_INS
#include <atomic>
#include <bitset>
#include <cerrno>
#include <chrono>
#include <cstdarg>
#include <cwchar>
#include <initializer_list>
#include <memory>
#include <new>
#include <numeric>
#include <string_view>
#include <variant>
#include <vector>
#endif
#if __cplusplus >= 202002L
#include <bit>
#include <concepts>
#include <span>
#ifndef STAND_INS
#include <compare>
#include <numbers>
#endif
#endif

template <int Line, int Column, class T> __device__ int has_type;
#define JOIN_NOW(a, b, c) a##b##_##c
#define JOIN(a, b, c) JOIN_NOW(a, b, c)
#define NUMBER(n, ...) __device__ double JOIN(line_, __LINE__, n) = double(__VA_ARGS__);
#define IS(n, ...) __device__ int* JOIN(type_, __LINE__, n) = &has_type<__LINE__, n, __VA_ARGS__>;
#define TYPE(n, ...) IS(n, decltype(__VA_ARGS__))
#define VALUE(n, ...) NUMBER(n, __VA_ARGS__) TYPE(n, +(__VA_ARGS__))
#define LAYOUT(n, ...) NUMBER(n, sizeof(__VA_ARGS__) * 1000 + alignof(__VA_ARGS__))
#define FOUR(what, a, b, c, d) what(0, a) what(1, b) what(2, c) what(3, d)

// The platform.
FOUR(VALUE, __BYTE_ORDER__, BYTE_ORDER, __WORDSIZE, __SIZEOF_LONG__)
FOUR(VALUE, __linux__, __INT_MAX__, __LONG_MAX__, __cplusplus)
FOUR(LAYOUT, wchar_t, __int128, long double, float4)
NUMBER(0, char(-1))
struct Nothing {};
struct [[gnu::packed]] Packed { char c; int i; };
struct [[nodiscard, gnu::aligned(32)]] Aligned { char c; };
struct Bits { char a : 3; long b : 50; short c : 9; };
enum __attribute__((packed)) Small { small };
FOUR(LAYOUT, Packed, Aligned, Bits, Small)
typedef struct { float x, y, z; } __align__(16) Point;
struct Late : Nothing { char c; int i; } __attribute__((packed));
struct Outer { struct { char c; int i; } __attribute__((packed)) inner; };
enum Tiny { tiny } __attribute__((packed));
FOUR(LAYOUT, Point, Late, Outer, Tiny)
NUMBER(0, sizeof(NULL))
#ifdef __USE_FAST_MATH__
#error nvcc does not define this.
#endif
#if __cplusplus >= 202002L
struct Shared { [[no_unique_address]] Nothing nothing; int i; };
LAYOUT(0, Shared)
#endif

// The C library.
FOUR(VALUE, CHAR_MIN, UINT_MAX, LONG_MIN, ULLONG_MAX)
FOUR(VALUE, INT64_MAX, UINT32_MAX, INT_FAST16_MAX, INT_FAST32_MAX)
FOUR(VALUE, SIZE_MAX, PTRDIFF_MAX, INT64_C(1), UINTMAX_C(1))
FOUR(VALUE, FLT_MAX, FLT_EPSILON, DBL_MIN, DBL_MANT_DIG)
FOUR(VALUE, M_PI, HUGE_VAL, INFINITY, FP_SUBNORMAL)
FOUR(VALUE, EOF, RAND_MAX, sizeof(PRId64), EXIT_FAILURE)
FOUR(IS, int8_t, int64_t, uint_fast16_t, std::uintptr_t)
FOUR(IS, std::size_t, std::ptrdiff_t, clock_t, float_t)

#define ONE_ARGUMENT(f) FOUR(TYPE, std::f(1.f), std::f(1.), std::f(1), f(1.f))
#define TWO_ARGUMENTS(f) FOUR(TYPE, std::f(1.f, 1.f), std::f(1.f, 1.), std::f(1.f, 1), f(1.f, 1))
ONE_ARGUMENT(sqrt)
ONE_ARGUMENT(exp)
ONE_ARGUMENT(log2)
ONE_ARGUMENT(round)
ONE_ARGUMENT(fabs)
ONE_ARGUMENT(abs)
TWO_ARGUMENTS(pow)
TWO_ARGUMENTS(atan2)
TWO_ARGUMENTS(fmod)
TWO_ARGUMENTS(fmax)
TWO_ARGUMENTS(hypot)
TWO_ARGUMENTS(copysign)
FOUR(TYPE, std::isnan(1.f), isinf(1.), std::isfinite(1.f), signbit(1.f))
FOUR(TYPE, std::lround(1.f), std::ldexp(1.f, 1), std::fma(1.f, 1, 1.), std::abs(1L))
FOUR(TYPE, min(1, 2u), max(1.f, 2.), std::min(1L, 2L), rsqrt(1.f))

// The C++ library.
#define LIMITS(T) \
  FOUR(VALUE, std::numeric_limits<T>::max(), std::numeric_limits<T>::lowest(), std::numeric_limits<T>::epsilon(), std::numeric_limits<T>::digits)
LIMITS(char)
LIMITS(unsigned long)
LIMITS(float)
LIMITS(double)
FOUR(VALUE, std::numeric_limits<float>::infinity(), std::numeric_limits<double>::denorm_min(), std::milli::den, std::mega::num)
struct Sample { float weight; std::complex<float> z; std::pair<char, double> pair; std::optional<short> maybe; };
FOUR(LAYOUT, Sample, std::complex<double>, std::optional<double>, std::less<int>)
NUMBER(0, offsetof(Sample, z)) NUMBER(1, offsetof(Sample, pair)) NUMBER(2, offsetof(Sample, maybe))
LAYOUT(0, std::array<short, 3>) LAYOUT(1, std::pair<char, int>)
TYPE(0, std::abs(std::complex<float>())) TYPE(1, std::get<1>(std::pair<int, char>()))
IS(0, std::common_type_t<int, float>) IS(1, std::make_unsigned_t<long>) IS(2, std::iterator_traits<int*>::difference_type)
#if __cplusplus >= 202002L
LAYOUT(0, std::span<int>) NUMBER(1, std::popcount(255u) + std::countl_zero(1ul)) NUMBER(2, std::integral<char>)
#endif

#ifndef STAND_INS
FOUR(VALUE, __GNUC__, __GLIBC_MINOR__, _GLIBCXX_RELEASE, __NVCC__)
FOUR(VALUE, EINVAL, WCHAR_MAX, SSIZE_MAX, M_PIf)
FOUR(VALUE, DECIMAL_DIG, __FLT_MAX__, CUDART_VERSION, std::gcd(12, 18))
FOUR(IS, std::byte, std::chrono::nanoseconds, std::make_index_sequence<3>, std::string_view)
FOUR(LAYOUT, std::atomic<long>, std::bitset<65>, std::vector<int>, std::unique_ptr<int>)
FOUR(LAYOUT, std::max_align_t, std::initializer_list<int>, FILE, cudaDeviceProp)
LAYOUT(0, std::tuple<char, double, char>) LAYOUT(1, std::variant<char, double>) LAYOUT(2, std::array<int, 0>)
FOUR(TYPE, std::isnan(1), std::ilogb(1), std::fpclassify(1.f), std::sqrt(1.L))
IS(0, std::make_integer_sequence<short, 5>) TYPE(1, NULL)
#ifdef __CUDACC_RTC__
#error nvcc does not define this.
#endif
#if __cplusplus >= 202002L
NUMBER(0, std::numbers::pi_v<float>) TYPE(1, 1 <=> 2) NUMBER(2, std::bit_cast<int>(1.f))
#endif
#endif
