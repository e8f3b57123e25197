#pragma once

#include <cstddef>
#include <cstdint>

// This is the part of the C ABI of XLA's foreign function interface that a handler needs, as of its version 0.1.
// Declaring it here spares the build a dependency on jaxlib.

namespace whittle::python::xla {

struct Extension {
  size_t struct_size;
  int type;
  Extension* next;
};

struct Header {
  size_t struct_size;
  Extension* extension = nullptr;
};

struct Version {
  Header header;
  int major;
  int minor;
};

inline constexpr int kMetadataExtension = 1;
inline constexpr int kInternalError = 13;

struct Metadata {
  size_t struct_size;
  Version version;
  uint32_t traits;
};

/// XLA calls a handler once with this extension, to learn which version it was written for.
struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct ErrorArguments {
  Header header;
  const char* message;
  int code;
};

struct StreamArguments {
  Header header;
  void* context;
  void* stream;
};

/// These functions return an error, or null.
struct Api {
  Header header;
  Version version;
  void* internal;
  void* (*create_error)(ErrorArguments*);
  void* error_message;
  void* destroy_error;
  void* register_handler;
  void* (*get_stream)(StreamArguments*);
};

struct Buffer {
  Header header;
  int dtype;
  void* data;
};

struct Buffers {
  Header header;
  int64_t size;
  int* types;
  Buffer** buffers;
};

struct Scalar {
  int dtype;
  void* value;
};

struct Attributes {
  Header header;
  int64_t size;
  int* types;
  void** names;
  Scalar** values;
};

struct CallFrame {
  Header header;
  const Api* api;
  void* context;
  int stage;
  Buffers inputs;
  Buffers outputs;
  Attributes attributes;
};

}  // namespace whittle::python::xla
