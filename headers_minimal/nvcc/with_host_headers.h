// This follows NVRTC's built-in header and the host compiler's macros, and leads to the state in which nvcc starts to
// read a source.
#pragma once

#undef __CUDACC_RTC__
#undef __CUDACC_RTC_INT128__
#undef va_start
#undef va_arg
#undef va_copy
#undef va_end
#undef assert
#undef __THROW
#define __NVCC__ 1
#define CUDA_DOUBLE_MATH_FUNCTIONS 1

// NVRTC says that it has these built in, and does not.
#define __make_signed __host_make_signed
#define __make_unsigned __host_make_unsigned

#include "whittle/nvcc/gnu.h"
#include "whittle/nvcc/math.h"

// NVRTC has declared malloc and its like without noexcept, and each redeclaration must agree.
#include <features.h>
#undef __THROW
#define __THROW

#include <bits/c++config.h>
// NVRTC has no functions of complex numbers, so the library's own formulas serve.
#undef _GLIBCXX_USE_C99_COMPLEX
#undef _GLIBCXX_USE_C99_COMPLEX_TR1
#undef _GLIBCXX_USE_C99_COMPLEX_ARC
#undef _GLIBCXX_USE_FLOAT128
// An explicit instantiation makes a slice keep all members, and nothing will be linked with the host's library.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
// These tell the library that the overloads for float and long double exist already.
#define __CORRECT_ISO_CPP_MATH_H_PROTO
#define __CORRECT_ISO_CPP11_MATH_H_PROTO_FP
#define __CORRECT_ISO_CPP_STDLIB_H_PROTO
long double abs(long double);

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>

// NVRTC has the other forms, so those of <new> were renamed.
void* operator new(size_t, const std::nothrow_t&) noexcept;
void* operator new[](size_t, const std::nothrow_t&) noexcept;
ldiv_t div(long, long);

// The built-in header holds only the device's part of these, under the same guards.
#if __has_include(<cuda_runtime.h>) && __has_include(<crt/host_config.h>)
#undef __CUDA_RUNTIME_H__
#undef __CUDA_RUNTIME_API_H__
#include <cuda_runtime.h>
#endif
