// The mathematical functions are NVRTC's. This adds what they lack of C++'s overloads, and GCC's names for them.
#pragma once

#include "whittle/nvcc/nvrtc_math.h"

#define WHITTLE_ANYWHERE inline __host__ __device__
#define WHITTLE_CONSTANT constexpr __host__ __device__

WHITTLE_CONSTANT float __builtin_inff() { return 1.0F / 0.0F; }
#if __has_builtin(__builtin_bit_cast)
WHITTLE_CONSTANT float __builtin_nanf(const char*) { return __builtin_bit_cast(float, 0x7fc00000); }
WHITTLE_CONSTANT float __builtin_nansf(const char*) { return __builtin_bit_cast(float, 0x7fa00000); }
WHITTLE_CONSTANT double __builtin_nans(const char*) { return __builtin_bit_cast(double, 0x7ff4000000000000); }
#else
// The division gives a negative NaN on x86-64. Nothing makes a signalling one in a constant expression.
WHITTLE_CONSTANT float __builtin_nanf(const char*) { return -(0.0F / 0.0F); }
WHITTLE_ANYWHERE float __builtin_nansf(const char*) { return __int_as_float(0x7fa00000); }
WHITTLE_ANYWHERE double __builtin_nans(const char*) { return __longlong_as_double(0x7ff4000000000000); }
#endif
WHITTLE_CONSTANT float __builtin_huge_valf() { return __builtin_inff(); }
#define WHITTLE_WIDER(suffix, T)                                              \
  WHITTLE_CONSTANT T __builtin_inf##suffix() { return __builtin_inff(); }      \
  WHITTLE_CONSTANT T __builtin_huge_val##suffix() { return __builtin_inff(); } \
  WHITTLE_CONSTANT T __builtin_nan##suffix(const char*) { return __builtin_nanf(""); }
WHITTLE_WIDER(, double) WHITTLE_WIDER(l, long double)
#undef WHITTLE_WIDER
constexpr long double __builtin_nansl(const char*) { return __builtin_nans(""); }

namespace __whittle {
template <class T> WHITTLE_CONSTANT bool is_nan(T x) { return x != x; }
template <class T> WHITTLE_CONSTANT bool is_infinite(T x) { return x == __builtin_inff() || x == -__builtin_inff(); }
WHITTLE_CONSTANT bool is_tiny(float x) { return x < 1.17549435082228750797e-38F && x > -1.17549435082228750797e-38F; }
WHITTLE_CONSTANT bool is_tiny(double x) { return x < 2.22507385850720138309e-308 && x > -2.22507385850720138309e-308; }
constexpr bool is_tiny(long double x) { return is_tiny(double(x)); }
}  // namespace __whittle

#if !__has_builtin(__builtin_isnan)
template <class T> WHITTLE_CONSTANT int __builtin_isnan(T x) { return __whittle::is_nan(x); }
#endif
template <class T> WHITTLE_CONSTANT int __builtin_isinf(T x) { return __whittle::is_infinite(x); }
template <class T> WHITTLE_CONSTANT int __builtin_isfinite(T x) { return x < __builtin_inff() && x > -__builtin_inff(); }
template <class T> WHITTLE_CONSTANT int __builtin_isnormal(T x) { return __builtin_isfinite(x) && !__whittle::is_tiny(x); }
template <class T> WHITTLE_CONSTANT int __builtin_signbit(T x) { return x < 0 || (!(x > 0) && __whittle::has_sign(double(x))); }
template <class T>
WHITTLE_CONSTANT int __builtin_fpclassify(int nan, int infinite, int normal, int subnormal, int zero, T x) {
  return x != x ? nan : __builtin_isinf(x) ? infinite : x == 0 ? zero : __builtin_isnormal(x) ? normal : subnormal;
}

#define WHITTLE_COMPARISON(name, test)                                                       \
  template <class A, class B> WHITTLE_CONSTANT int __builtin_##name(A a, B b) { return test; } \
  namespace std {                                                                            \
  WHITTLE_CONSTANT bool name(float a, float b) { return test; }                              \
  WHITTLE_CONSTANT bool name(double a, double b) { return test; }                            \
  constexpr bool name(long double a, long double b) { return test; }                         \
  }
WHITTLE_COMPARISON(isgreater, a > b) WHITTLE_COMPARISON(isgreaterequal, a >= b) WHITTLE_COMPARISON(isless, a < b)
WHITTLE_COMPARISON(islessequal, a <= b) WHITTLE_COMPARISON(islessgreater, a < b || a > b)
WHITTLE_COMPARISON(isunordered, a != a || b != b)
#undef WHITTLE_COMPARISON

#define WHITTLE_CLASSIFY(T, space)                                                      \
  constexpr space bool isnan(T x) { return __whittle::is_nan(x); }                      \
  constexpr space bool isinf(T x) { return __builtin_isinf(x); }                        \
  constexpr space bool isfinite(T x) { return __builtin_isfinite(x); }                  \
  constexpr space bool isnormal(T x) { return __builtin_isnormal(x); }                  \
  constexpr space bool signbit(T x) { return __builtin_signbit(x); }                    \
  constexpr space int fpclassify(T x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
namespace std {
WHITTLE_CLASSIFY(float, __host__ __device__) WHITTLE_CLASSIFY(double, __host__ __device__) WHITTLE_CLASSIFY(long double, )
}
#undef WHITTLE_CLASSIFY

extern "C" WHITTLE_ANYWHERE double pow(double x, double y) { return __whittle::power(x, y); }
WHITTLE_ANYWHERE float pow(float x, float y) { return __whittle::power(x, y); }

// Device code has no long double, so those overloads are only declared.
#define WHITTLE_FUNCTION(name, Result, parameters, arguments)                                             \
  WHITTLE_ANYWHERE Result(float) __builtin_##name##f parameters(float) { return name##f arguments; }      \
  WHITTLE_ANYWHERE Result(double) __builtin_##name parameters(double) { return name arguments; }          \
  Result(long double) __builtin_##name##l parameters(long double);                                        \
  Result(long double) name parameters(long double);
#define WHITTLE_SAME(T) T
#define WHITTLE_INT(T) int
#define WHITTLE_LONG(T) long
#define WHITTLE_LONG_LONG(T) long long
#define WHITTLE_ONE(T) (T x)
#define WHITTLE_TWO(T) (T x, T y)
#define WHITTLE_THREE(T) (T x, T y, T z)
#define WHITTLE_AND_INT(T) (T x, int y)
#define WHITTLE_AND_LONG(T) (T x, long y)
#define WHITTLE_AND_EXPONENT(T) (T x, int* y)
#define WHITTLE_AND_PART(T) (T x, T* y)
#define WHITTLE_AND_QUOTIENT(T) (T x, T y, int* z)
#define WHITTLE_1(name) WHITTLE_FUNCTION(name, WHITTLE_SAME, WHITTLE_ONE, (x))
#define WHITTLE_2(name) WHITTLE_FUNCTION(name, WHITTLE_SAME, WHITTLE_TWO, (x, y))
WHITTLE_1(acos) WHITTLE_1(acosh) WHITTLE_1(asin) WHITTLE_1(asinh) WHITTLE_1(atan) WHITTLE_1(atanh) WHITTLE_1(cbrt)
WHITTLE_1(ceil) WHITTLE_1(cos) WHITTLE_1(cosh) WHITTLE_1(erf) WHITTLE_1(erfc) WHITTLE_1(exp) WHITTLE_1(exp2)
WHITTLE_1(expm1) WHITTLE_1(fabs) WHITTLE_1(floor) WHITTLE_1(lgamma) WHITTLE_1(log) WHITTLE_1(log10) WHITTLE_1(log1p)
WHITTLE_1(log2) WHITTLE_1(logb) WHITTLE_1(nearbyint) WHITTLE_1(rint) WHITTLE_1(round) WHITTLE_1(sin) WHITTLE_1(sinh)
WHITTLE_1(sqrt) WHITTLE_1(tan) WHITTLE_1(tanh) WHITTLE_1(tgamma) WHITTLE_1(trunc)
WHITTLE_2(atan2) WHITTLE_2(copysign) WHITTLE_2(fdim) WHITTLE_2(fmax) WHITTLE_2(fmin) WHITTLE_2(fmod) WHITTLE_2(hypot)
WHITTLE_2(nextafter) WHITTLE_2(pow) WHITTLE_2(remainder)
WHITTLE_FUNCTION(fma, WHITTLE_SAME, WHITTLE_THREE, (x, y, z))
WHITTLE_FUNCTION(frexp, WHITTLE_SAME, WHITTLE_AND_EXPONENT, (x, y))
WHITTLE_FUNCTION(ldexp, WHITTLE_SAME, WHITTLE_AND_INT, (x, y))
WHITTLE_FUNCTION(modf, WHITTLE_SAME, WHITTLE_AND_PART, (x, y))
WHITTLE_FUNCTION(remquo, WHITTLE_SAME, WHITTLE_AND_QUOTIENT, (x, y, z))
WHITTLE_FUNCTION(scalbln, WHITTLE_SAME, WHITTLE_AND_LONG, (x, y))
WHITTLE_FUNCTION(scalbn, WHITTLE_SAME, WHITTLE_AND_INT, (x, y))
WHITTLE_FUNCTION(ilogb, WHITTLE_INT, WHITTLE_ONE, (x))
WHITTLE_FUNCTION(lrint, WHITTLE_LONG, WHITTLE_ONE, (x))
WHITTLE_FUNCTION(lround, WHITTLE_LONG, WHITTLE_ONE, (x))
WHITTLE_FUNCTION(llrint, WHITTLE_LONG_LONG, WHITTLE_ONE, (x))
WHITTLE_FUNCTION(llround, WHITTLE_LONG_LONG, WHITTLE_ONE, (x))
double __builtin_nexttoward(double, long double);
double __builtin_powi(double, int);
float __builtin_powif(float, int);
long double __builtin_powil(long double, int);
#undef WHITTLE_2
#undef WHITTLE_1
#undef WHITTLE_AND_QUOTIENT
#undef WHITTLE_AND_PART
#undef WHITTLE_AND_EXPONENT
#undef WHITTLE_AND_LONG
#undef WHITTLE_AND_INT
#undef WHITTLE_THREE
#undef WHITTLE_TWO
#undef WHITTLE_ONE
#undef WHITTLE_LONG_LONG
#undef WHITTLE_LONG
#undef WHITTLE_INT
#undef WHITTLE_SAME
#undef WHITTLE_FUNCTION
#undef WHITTLE_CONSTANT
#undef WHITTLE_ANYWHERE
