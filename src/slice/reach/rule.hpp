#pragma once

#include <cstdint>
#include <string_view>

namespace whittle::slice {

/// Says why a piece is in the slice. Each example shows the piece that the rule keeps, marked "kept", and D stands for
/// `__device__ inline`. tests/slice/rules_test.cpp holds every rule against stock NVRTC.
enum class Rule : uint8_t {
  dropped,

  // A root is kept, with its body, whether or not anything names it.

  /// The user wants to hear of every error in the source itself.
  ///     #include "library.h"
  ///     D int unused() { return 1; }                   // kept
  ///     __global__ void k() {}
  main_file,
  /// The caller asked for a name, such as an instance of a kernel template.
  ///     --kernel 'scale<Half>'                         // kept, though it has no text
  ///     struct Half {};
  ///     template <class T> __global__ void scale(T*) {}
  name_expression,
  /// A kernel is in the module whether or not anything launches it.
  ///     // library.h
  ///     __global__ void clear(int* p) { *p = 0; }      // kept
  ///     template <class T> __global__ void fill(T*) {}
  kernel,
  /// The host can look a variable up in the module. Only plain constants may go, and not those that may
  /// point to a function.
  ///     __constant__ const float weights[2] = {1, 2};  // kept
  ///     extern __device__ int flag;                    // kept
  ///     constexpr int kSize = 2;
  variable,
  /// A failed assertion must still fail.
  ///     // library.h
  ///     struct Packet { int a, b; };
  ///     static_assert(sizeof(Packet) == 8);            // kept
  assertion,
  /// With -rdc, LTO or -G, other modules may call a function or share its static variables.
  ///     __device__ int exported() { return 1; }        // kept
  ///     D int next() { static int n; return ++n; }     // kept
  ///     D int unused() { return 0; }
  external_function,
  /// An explicit instantiation makes code.
  ///     template <class T> __global__ void fill(T*) {}
  ///     template __global__ void fill(int*);           // kept
  ///     extern template __global__ void fill(char*);
  explicit_instantiation,
  /// Merely parsing unused code can instantiate a template that leaves something in the module.
  ///     template <class T> __global__ void fill(T*) {}
  ///     template <class T> D void* address() { return (void*)fill<T>; }
  ///     D void* unused() { return address<int>(); }    // kept
  instantiates,
  /// A class template is instantiated once, so the first use decides what it sees, even if that use is in unused code.
  /// That includes an alignment which an alias gives to an argument. small_headers.hpp says when more is kept.
  ///     struct Node;
  ///     using Unused = char[IsComplete<Node>::value + 1];  // kept, if Node and IsComplete are
  ///     struct Node {};
  instantiates_early,
  /// A declaration inside a body adds its attributes to the outer name, even if the body never runs.
  ///     D char* buffer() {                             // kept
  ///       extern __shared__ __align__(1024) char smem[];
  ///       return smem; }
  redeclares,
  /// The code of what two kernels share depends on both. This is for `--kernel wanted`.
  ///     __device__ __noinline__ int f(int x) { return x * x; }
  ///     __global__ void wanted(int* p) { *p = f(3); }
  ///     __global__ void other(int* p) { *p = f(*p); }  // kept
  shares_with_wanted_kernel,
  /// NVRTC names internal symbols after the first definition that has external linkage.
  ///     __device__ int first() { return 1; }           // kept
  ///     __device__ int second() { return 2; }
  ///     static __device__ int counter;
  names_the_unit,
  /// An attribute or an unknown pragma may give unused code an effect.
  ///     __attribute__((used))
  ///     D int hook() { return 1; }                     // kept
  ///     D int unused() { return 0; }
  retained,
  /// What the parser cannot read may declare anything.
  ///     enum class Color { red };
  ///     using enum Color;                              // kept
  ///     using Pair = struct Two { int a, b; };         // kept
  not_understood,
  /// Using-directives and namespace aliases steer the lookup of other names.
  ///     namespace detail {}
  ///     using namespace detail;                        // kept
  ///     namespace d = detail;                          // kept
  namespace_link,
  /// The compiler uses some declarations without any code naming them. It may call any C function.
  ///     // library.h
  ///     extern "C" __device__ int vprintf(const char*, char*) { return 0; }  // kept
  ///     __global__ void k() { printf("%d", 1); }
  language_support,

  // The other rules lead from a kept piece to what one of its lookups can find.

  /// A name finds its declarations in the enclosing, inline and nominated namespaces. An operator is a name too.
  ///     D int f(int);                                  // kept
  ///     namespace other { D int f(long); }
  ///     __global__ void k() { f(1); }
  ordinary_lookup,
  /// A qualified name finds its declarations in that namespace alone.
  ///     namespace a { D int f(int); }                  // kept
  ///     namespace b { D int f(int); }
  ///     __global__ void k() { a::f(1); }
  qualified_lookup,
  /// A call also finds the functions in its arguments' namespaces, which may be any that has a kept piece.
  ///     namespace a { struct T {}; D int f(T); }       // kept
  ///     namespace b { D int f(int); }
  ///     __global__ void k() { f(a::T()); }
  argument_lookup,
  /// A specialization is found by its arguments, so it cannot be found if they name a class that is not in the slice.
  ///     template <> struct Trait<Used> {};             // kept
  ///     template <> struct Trait<Unused> {};
  ///     __global__ void k() { Trait<Used> t; }
  specialization,
  /// A declaration brings the others of its name in its namespace, which may add default arguments or attributes.
  ///     D int f(int x = 1);                            // kept
  ///     __device__ int f(int x) { return x; }          // This is a root under -rdc.
  ///     namespace other { D int f(long); }
  redeclaration,
  /// A C function is the same function in every namespace.
  ///     namespace a { extern "C" D int f(); }
  ///     namespace b { extern "C" D int f() { return 1; } }  // kept
  ///     __global__ void k() { a::f(); }
  c_linkage,
  /// Only types tell which class `x.name` means, so it finds the members of that name in every kept class.
  ///     struct S { D int size();                       // kept
  ///                D int empty(); };
  ///     __global__ void k(S s) { s.size(); }
  named_member,
  /// Data, constructors, conversions and virtual functions are used without their names.
  ///     struct S { int data; D S();                    // kept
  ///                D int unused(); };
  ///     __global__ void k() { S s; }
  part_of_class,
  /// A friend may add a body or attributes to a function, or declare a template first, even if nothing uses the class.
  ///     D int f(int x) { return x; }
  ///     struct Unused { friend __noinline__ D int f(int); };  // kept
  ///     __global__ void k() { f(1); }
  friend_declaration,
  /// A definition outside its class or namespace completes a declaration inside it.
  ///     struct S { D int f(); };
  ///     D int S::f() { return 1; }                     // kept
  ///     __global__ void k(S s) { s.f(); }
  outside_definition,
  /// A symbol that holds an unnamed type holds that type's number among those of its namespace.
  ///     enum { first };                                // kept
  ///     enum { second };
  ///     __global__ void k() { call(second); }
  numbers_unnamed_type,
  /// An explicit instantiation of a class, and a coroutine, use members that nobody names.
  ///     template <class T> struct S {
  ///       D int f() { return 1; } };                   // kept
  ///     template struct S<int>;
  all_members,
  /// A member cannot stand without its class.
  ///     struct S {                                     // kept
  ///       static inline int counter = 0;
  ///     };
  encloses_member,

  /// The piece is left out, and a declaration that matches no call takes its place, so that its name still hides what
  /// it hid. This serves exact headers and the host's members. Other slices never leave out what lookup can find.
  placeholder,
};

constexpr bool is_root(Rule rule) { return rule != Rule::dropped && rule < Rule::ordinary_lookup; }

/// Returns the reason in a few words, which complete "kept because ...".
std::string_view describe(Rule rule);

}  // namespace whittle::slice
