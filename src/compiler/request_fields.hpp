#pragma once

#include <array>
#include <string_view>

#include "support/digest.hpp"
#include "support/sent_files.hpp"
#include "whittle/request.hpp"

// This is the one list of a Request's fields. The cache keys, the worker's protocol and the server's JSON all come
// from it, so a new field needs only a line here, unless it is the first of its type.

namespace whittle {
namespace compiler {

/// Says how a field enters the key under which an image is stored.
enum class Keyed {
  as_given,  ///< The value itself is hashed. That is not enough for a field that names a file.
  by_job,    ///< The job works it into its translation unit, which Job::key hashes.
};

/// Says how a field travels to a server.
enum class Sent {
  as_value,    ///< Each string in it is one short line.
  as_content,  ///< It holds the text of files, which may be sent in base64.
  never,       ///< It names files on the client, whose content is sent in other fields.
};

struct RequestField {
  std::string_view name;  ///< This is also its name in JSON.
  Keyed keyed = Keyed::as_given;
  Sent sent = Sent::as_value;
};

/// Calls `visit(field, value)` for each field. `request` is a Request, which may be const.
void for_each_field(auto& request, const auto& visit) {
  // This line stops compiling when Request gains a field, so that the list cannot fall behind.
  auto& [source, file, kernels, names, arch, emit, header_mode, headers, include_dirs, defines, options, strict,
         exact_header, as_nvcc] = request;
  visit(RequestField{"source", Keyed::by_job, Sent::as_content}, source);
  visit(RequestField{"file", Keyed::by_job}, file);
  visit(RequestField{"kernels"}, kernels);
  visit(RequestField{"names"}, names);
  visit(RequestField{"arch", Keyed::by_job}, arch);
  visit(RequestField{"emit"}, emit);
  visit(RequestField{"header_mode"}, header_mode);
  visit(RequestField{"headers", Keyed::by_job, Sent::as_content}, headers);
  visit(RequestField{"include_dirs", Keyed::by_job, Sent::never}, include_dirs);
  visit(RequestField{"defines", Keyed::by_job}, defines);
  visit(RequestField{"options", Keyed::by_job}, options);
  visit(RequestField{"strict"}, strict);
  visit(RequestField{"exact_header", Keyed::by_job, Sent::never}, exact_header);
  visit(RequestField{"as_nvcc"}, as_nvcc);
}

/// Skips the fields that are empty, false, zero or their enumeration's first value, which must be each field's default.
/// So a new field changes neither the keys of stored images nor what an older server is sent, until somebody sets it.
void for_each_field_that_is_set(const Request& request, const auto& visit) {
  for_each_field(request, [&visit]<class Value>(RequestField field, const Value& value) {
    if (value != Value()) visit(field, value);
  });
}

/// The command line and the server accept these values, by the names that to_string gives them.
inline constexpr std::array kEmitChoices{Emit::cubin, Emit::ptx, Emit::ltoir, Emit::tileir};
/// HeaderMode::exact is not among them, because naming an exact header is what selects it.
inline constexpr std::array kHeaderModeChoices{HeaderMode::sliced, HeaderMode::minimal, HeaderMode::stock};

/// Returns the key of an image in the memory layer. It hashes the request as it is, so that a hit costs little more
/// than this hash. `file_text` is the content of the request's file, if it has no source text. `sent` may be null.
Digest request_key(const Request& request, std::string_view file_text, const SentFiles* sent = nullptr);

/// Hashes the fields that are Keyed::as_given.
void add_fields_as_given(Hasher& hasher, const Request& request);

}  // namespace compiler

void fields(auto& archive, Request& request) {
  compiler::for_each_field(request, [&archive](compiler::RequestField /*field*/, auto& value) { archive(value); });
}

}  // namespace whittle
