// The functions themselves are NVRTC's. This adds the constants, the names in std, and calls with mixed arguments.
#pragma once

#include "whittle/nvcc/math.h"

#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VALF INFINITY
#define HUGE_VAL (1.0 / 0.0)
#define MAXFLOAT 3.40282346638528859812e+38F
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

typedef float float_t;
typedef double double_t;

namespace __whittle {
// Has a `type` where the arguments are numbers and not all double: then C++ makes them all double.
template <bool all_double, class... T> struct promoted {};
template <> struct promoted<false> { typedef double type; };
template <bool all_double, class... T> struct promoted<all_double, double, T...> : promoted<all_double, T...> {};
#define WHITTLE_NUMBER(N) template <bool all_double, class... T> struct promoted<all_double, N, T...> : promoted<false, T...> {};
WHITTLE_NUMBER(float) WHITTLE_NUMBER(bool) WHITTLE_NUMBER(char) WHITTLE_NUMBER(signed char)
WHITTLE_NUMBER(unsigned char) WHITTLE_NUMBER(short) WHITTLE_NUMBER(unsigned short) WHITTLE_NUMBER(int)
WHITTLE_NUMBER(unsigned) WHITTLE_NUMBER(long) WHITTLE_NUMBER(unsigned long) WHITTLE_NUMBER(long long)
WHITTLE_NUMBER(unsigned long long)
#undef WHITTLE_NUMBER
}

#define WHITTLE_USE(name) namespace std { using ::name; }
#define WHITTLE_WITH_FLOAT(name) WHITTLE_USE(name) WHITTLE_USE(name##f)
// Variadic, so that any overload of the user's or of libcu++ is preferred to it.
#define WHITTLE_PROMOTING(name)                                                         \
  template <class... T>                                                                 \
  __device__ inline typename __whittle::promoted<true, T...>::type name(T... numbers) { \
    return ::name(double(numbers)...);                                                  \
  }                                                                                     \
  WHITTLE_WITH_FLOAT(name)
WHITTLE_PROMOTING(acos) WHITTLE_PROMOTING(acosh) WHITTLE_PROMOTING(asin) WHITTLE_PROMOTING(asinh)
WHITTLE_PROMOTING(atan) WHITTLE_PROMOTING(atan2) WHITTLE_PROMOTING(atanh) WHITTLE_PROMOTING(cbrt)
WHITTLE_PROMOTING(ceil) WHITTLE_PROMOTING(copysign) WHITTLE_PROMOTING(cos) WHITTLE_PROMOTING(cosh)
WHITTLE_PROMOTING(erf) WHITTLE_PROMOTING(erfc) WHITTLE_PROMOTING(exp) WHITTLE_PROMOTING(exp2) WHITTLE_PROMOTING(expm1)
WHITTLE_PROMOTING(fabs) WHITTLE_PROMOTING(fdim) WHITTLE_PROMOTING(floor) WHITTLE_PROMOTING(fma)
WHITTLE_PROMOTING(fmax) WHITTLE_PROMOTING(fmin) WHITTLE_PROMOTING(fmod) WHITTLE_PROMOTING(hypot)
WHITTLE_PROMOTING(lgamma) WHITTLE_PROMOTING(log) WHITTLE_PROMOTING(log10) WHITTLE_PROMOTING(log1p)
WHITTLE_PROMOTING(log2) WHITTLE_PROMOTING(logb) WHITTLE_PROMOTING(nearbyint) WHITTLE_PROMOTING(nextafter)
WHITTLE_PROMOTING(pow) WHITTLE_PROMOTING(remainder) WHITTLE_PROMOTING(rint) WHITTLE_PROMOTING(round)
WHITTLE_PROMOTING(sin) WHITTLE_PROMOTING(sinh) WHITTLE_PROMOTING(sqrt) WHITTLE_PROMOTING(tan) WHITTLE_PROMOTING(tanh)
WHITTLE_PROMOTING(tgamma) WHITTLE_PROMOTING(trunc)
WHITTLE_WITH_FLOAT(frexp) WHITTLE_WITH_FLOAT(ilogb) WHITTLE_WITH_FLOAT(ldexp) WHITTLE_WITH_FLOAT(llrint)
WHITTLE_WITH_FLOAT(llround) WHITTLE_WITH_FLOAT(lrint) WHITTLE_WITH_FLOAT(lround) WHITTLE_WITH_FLOAT(modf)
WHITTLE_WITH_FLOAT(nan) WHITTLE_WITH_FLOAT(remquo) WHITTLE_WITH_FLOAT(scalbln) WHITTLE_WITH_FLOAT(scalbn)
WHITTLE_USE(abs) WHITTLE_USE(float_t) WHITTLE_USE(double_t)
using std::fpclassify;
using std::isfinite;
using std::isinf;
using std::isnan;
using std::isnormal;
using std::signbit;
#undef WHITTLE_PROMOTING
#undef WHITTLE_WITH_FLOAT
#undef WHITTLE_USE
