// NVRTC's front end cannot be put into its GNU mode, so this supplies what GCC has built in and the host's headers use.
// slice/directives/gnu_syntax.hpp rewrites the syntax that no declaration or macro can stand for.
#pragma once

// NVRTC defines these whatever the options, and nvcc never does.
#undef __USE_FAST_MATH__
#undef __CUDA_FTZ
#undef __CUDA_PREC_DIV
#undef __CUDA_PREC_SQRT

#define WHITTLE_ANYWHERE inline __host__ __device__
#if __cplusplus >= 201402L
#define WHITTLE_CONSTANT constexpr __host__ __device__
#else
#define WHITTLE_CONSTANT WHITTLE_ANYWHERE
#endif

namespace __whittle {
template <class A, class B> struct same { static constexpr bool value = false; };
template <class A> struct same<A, A> { static constexpr bool value = true; };
template <class T> struct plain { typedef T type; };
template <class T> struct plain<T&> { typedef T type; };
template <class T> struct plain<T&&> { typedef T type; };
template <class T> struct value { typedef T type; };
template <class T> struct value<const T> : value<T> {};
template <class T> struct value<volatile T> : value<T> {};
template <class T> struct value<const volatile T> : value<T> {};

// GCC honours [[no_unique_address]] in any standard. Where NVRTC would ignore it, this name is missing.
#if __cplusplus >= 202002L
constexpr int no_unique_address_needs_cxx20 = 0;
#endif

// These stand in for __integer_pack. Each step doubles the sequence, so that a long one nests little.
template <size_t... I> struct indices {
  typedef indices<I..., (sizeof...(I) + I)...> doubled;
  typedef indices<I..., (sizeof...(I) + I)..., 2 * sizeof...(I)> doubled_and_one;
  template <template <size_t...> class List> using in = List<I...>;
  template <template <class T, T...> class List, class T> using typed_in = List<T, T(I)...>;
};
template <size_t N, bool is_odd = N % 2> struct count { typedef typename count<N / 2>::type::doubled type; };
template <size_t N> struct count<N, true> { typedef typename count<N / 2>::type::doubled_and_one type; };
template <> struct count<0> { typedef indices<> type; };
template <template <size_t...> class List, size_t N> using index_list = typename count<N>::type::template in<List>;
template <template <class T, T...> class List, class T, size_t N>
using integer_list = typename count<N>::type::template typed_in<List, T>;

// This stands in for `_Complex T`, with its layout. Unary * and ! stand in for __real__ and __imag__.
template <class T> struct complex {
  T real, imag;
  complex() = default;
  constexpr __host__ __device__ complex(T re, T im = T()) : real(re), imag(im) {}
  template <class U> constexpr __host__ __device__ complex(const complex<U>& z) : real(z.real), imag(z.imag) {}
  constexpr __host__ __device__ const T& operator*() const { return real; }
  constexpr __host__ __device__ const T& operator!() const { return imag; }
  WHITTLE_CONSTANT T& operator*() { return real; }
  WHITTLE_CONSTANT T& operator!() { return imag; }
  WHITTLE_CONSTANT void operator+=(T x) { real += x; }
  WHITTLE_CONSTANT void operator-=(T x) { real -= x; }
  WHITTLE_CONSTANT void operator*=(T x) { *this = {real * x, imag * x}; }
  WHITTLE_CONSTANT void operator/=(T x) { *this = {real / x, imag / x}; }
  template <class U> WHITTLE_CONSTANT void operator+=(complex<U> z) { *this = {T(real + z.real), T(imag + z.imag)}; }
  template <class U> WHITTLE_CONSTANT void operator-=(complex<U> z) { *this = {T(real - z.real), T(imag - z.imag)}; }
  template <class U> WHITTLE_CONSTANT void operator*=(complex<U> z) {
    *this = {T(real * z.real - imag * z.imag), T(real * z.imag + imag * z.real)};
  }
  // Dividing by the larger part first keeps the squares from overflowing.
  template <class U> WHITTLE_CONSTANT void operator/=(complex<U> z) {
    const bool is_flat = (z.real < 0 ? -z.real : z.real) >= (z.imag < 0 ? -z.imag : z.imag);
    const U c = is_flat ? 1 : z.real / z.imag, d = is_flat ? z.imag / z.real : 1, size = z.real * c + z.imag * d;
    *this = {T((real * c + imag * d) / size), T((imag * c - real * d) / size)};
  }
};

template <class T> WHITTLE_CONSTANT int count_ones(T x) { return x == 0 ? 0 : 1 + count_ones(x & (x - 1)); }
template <class T> WHITTLE_CONSTANT int bit_width(T x) { return x == 0 ? 0 : 1 + bit_width(x >> 1); }
}  // namespace __whittle

#define __typeof__(...) typename ::__whittle::plain<decltype(__VA_ARGS__)>::type
#define __typeof __typeof__
#ifndef __STRICT_ANSI__
#define typeof __typeof__
#endif
#define __decltype decltype
#define __null 0L
#undef NULL
#define NULL __null
#ifndef __COUNTER__
#define __COUNTER__ __COUNTER__
#endif
#if !__has_builtin(__is_same)
#define __is_same(...) (::__whittle::same<__VA_ARGS__>::value)
#endif
#define __is_same_as __is_same
#if !__has_builtin(__builtin_offsetof)
#define __builtin_offsetof(type, ...) ((size_t)__INTADDR__(&((type*)0)->__VA_ARGS__))
#endif
#if !__has_builtin(__builtin_constant_p)
#define __builtin_constant_p(...) 0
#endif
#if !__has_builtin(__builtin_addressof)
template <class T> constexpr __host__ __device__ T* __builtin_addressof(T& x) { return &x; }
#endif
template <class T> constexpr __host__ __device__ T* __builtin_launder(T* p) noexcept { return p; }
__attribute__((noreturn)) WHITTLE_ANYWHERE void __builtin_trap() { __trap(); __builtin_unreachable(); }

typedef va_list __builtin_va_list;
#define __builtin_va_start(list, last) __cu_va_start(&list, last)
#define __builtin_va_arg(list, T) (*(T*)__cu_va_arg(&list, (T*)0))
#define __builtin_va_copy(to, from) __cu_va_copy(&(to), &(from))
#define __builtin_va_end(list) __cu_va_end(&list)

#define WHITTLE_BITS(suffix, T, device_suffix)                                                             \
  WHITTLE_CONSTANT int __builtin_popcount##suffix(unsigned T x) {                                          \
    return __builtin_is_constant_evaluated() ? __whittle::count_ones(x) : __popc##device_suffix(x);        \
  }                                                                                                        \
  WHITTLE_CONSTANT int __builtin_clz##suffix(unsigned T x) {                                               \
    return __builtin_is_constant_evaluated() ? 8 * sizeof x - __whittle::bit_width(x) : __clz##device_suffix(x); \
  }                                                                                                        \
  WHITTLE_CONSTANT int __builtin_ffs##suffix(T x) {                                                        \
    return __builtin_is_constant_evaluated() ? __whittle::bit_width(x & (0 - (unsigned T)x)) : __ffs##device_suffix(x); \
  }                                                                                                        \
  WHITTLE_CONSTANT int __builtin_ctz##suffix(unsigned T x) { return __builtin_ffs##suffix(x) - 1; }        \
  WHITTLE_CONSTANT int __builtin_parity##suffix(unsigned T x) { return __builtin_popcount##suffix(x) & 1; }
WHITTLE_BITS(, int, ) WHITTLE_BITS(l, long, ll) WHITTLE_BITS(ll, long long, ll)
#undef WHITTLE_BITS
constexpr __host__ __device__ unsigned short __builtin_bswap16(unsigned short x) { return x << 8 | x >> 8; }
constexpr __host__ __device__ unsigned __builtin_bswap32(unsigned x) {
  return unsigned(__builtin_bswap16(x)) << 16 | __builtin_bswap16(x >> 16);
}
constexpr __host__ __device__ unsigned long __builtin_bswap64(unsigned long x) {
  return (unsigned long)__builtin_bswap32(x) << 32 | __builtin_bswap32(x >> 32);
}
constexpr __host__ __device__ int __builtin_abs(int x) { return x < 0 ? -x : x; }
constexpr __host__ __device__ long __builtin_labs(long x) { return x < 0 ? -x : x; }
constexpr __host__ __device__ long long __builtin_llabs(long long x) { return x < 0 ? -x : x; }

WHITTLE_ANYWHERE void* __builtin_memcpy(void* to, const void* from, size_t size) { return memcpy(to, from, size); }
WHITTLE_ANYWHERE void* __builtin_memset(void* to, int byte, size_t size) { return memset(to, byte, size); }
WHITTLE_ANYWHERE void* __builtin_memmove(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const size_t at = to < from ? i : size - 1 - i;
    static_cast<char*>(to)[at] = static_cast<const char*>(from)[at];
  }
  return to;
}
template <class A, class B> WHITTLE_CONSTANT int __builtin_memcmp(const A* a, const B* b, size_t size) {
  typedef unsigned char byte;
  for (size_t i = 0; i < size; ++i) {
    if (const int step = byte(((const char*)a)[i]) - byte(((const char*)b)[i])) return step;
  }
  return 0;
}
WHITTLE_CONSTANT size_t __builtin_strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

// Only host code can use these, so they are never defined.
void __builtin_abort() __attribute__((noreturn));
void __builtin_free(void*);
void* __builtin_malloc(size_t);
void* __builtin_alloca(size_t);
void* __builtin_memchr(const void*, int, size_t);
int __builtin_strcmp(const char*, const char*);
char* __builtin_strchr(const char*, int);
char* __builtin_strrchr(const char*, int);
char* __builtin_strstr(const char*, const char*);
char* __builtin_strpbrk(const char*, const char*);
int __builtin_printf(const char*, ...);
int __builtin_sprintf(char*, const char*, ...);
int __builtin_snprintf(char*, size_t, const char*, ...);
int __builtin_vsnprintf(char*, size_t, const char*, va_list);
void __builtin_prefetch(const void*, ...);
void __builtin_ia32_pause();
void __sync_synchronize();
void __atomic_thread_fence(int);
void __atomic_signal_fence(int);
bool __atomic_test_and_set(volatile void*, int);
constexpr bool __atomic_always_lock_free(size_t size, const volatile void*) { return size <= 8 && (size & (size - 1)) == 0; }
bool __atomic_is_lock_free(size_t, const volatile void*);
#define WHITTLE_RETURNING(type, name) template <class T, class... Rest> type name(T*, Rest...);
#define WHITTLE_FETCHING(name) WHITTLE_RETURNING(typename __whittle::value<T>::type, name)
#define WHITTLE_OPERATION(name)                                                         \
  WHITTLE_FETCHING(__atomic_fetch_##name) WHITTLE_FETCHING(__atomic_##name##_fetch) \
  WHITTLE_FETCHING(__sync_fetch_and_##name) WHITTLE_FETCHING(__sync_##name##_and_fetch)
WHITTLE_OPERATION(add) WHITTLE_OPERATION(sub) WHITTLE_OPERATION(and) WHITTLE_OPERATION(or) WHITTLE_OPERATION(xor)
WHITTLE_FETCHING(__atomic_load_n) WHITTLE_FETCHING(__atomic_exchange_n) WHITTLE_FETCHING(__sync_val_compare_and_swap)
WHITTLE_RETURNING(void, __atomic_load) WHITTLE_RETURNING(void, __atomic_store) WHITTLE_RETURNING(void, __atomic_store_n)
WHITTLE_RETURNING(void, __atomic_exchange) WHITTLE_RETURNING(void, __atomic_clear)
WHITTLE_RETURNING(bool, __atomic_compare_exchange) WHITTLE_RETURNING(bool, __atomic_compare_exchange_n)
WHITTLE_RETURNING(bool, __sync_bool_compare_and_swap)
#undef WHITTLE_OPERATION
#undef WHITTLE_FETCHING
#undef WHITTLE_RETURNING

#if !__has_builtin(__builtin_add_overflow)
// The operands have at most 64 bits, so 128 hold a sum, and a product's magnitude.
#define WHITTLE_OVERFLOW(name, operation)                                                                     \
  template <class A, class B, class R> WHITTLE_CONSTANT bool __builtin_##name##_overflow(A a, B b, R* result) { \
    static_assert(sizeof(A) <= 8 && sizeof(B) <= 8 && sizeof(R) <= 8, "NVRTC checks no overflow of 128 bits"); \
    typedef unsigned __int128 wide;                                                                           \
    const wide exact = wide(a) operation wide(b);                                                             \
    *result = R(exact);                                                                                       \
    return wide(*result) != exact;                                                                            \
  }
WHITTLE_OVERFLOW(add, +) WHITTLE_OVERFLOW(sub, -) WHITTLE_OVERFLOW(mul, *)
#undef WHITTLE_OVERFLOW
#endif

#undef WHITTLE_CONSTANT
#undef WHITTLE_ANYWHERE
