#include "compiler/request_fields.hpp"

#include "support/source_text.hpp"

namespace whittle {

std::string_view to_string(Emit emit) {
  switch (emit) {
    case Emit::cubin:
      return "cubin";
    case Emit::ptx:
      return "ptx";
    case Emit::ltoir:
      return "ltoir";
    case Emit::tileir:
      return "tileir";
  }
  return {};
}

std::string_view to_string(HeaderMode mode) {
  switch (mode) {
    case HeaderMode::sliced:
      return "sliced";
    case HeaderMode::minimal:
      return "minimal";
    case HeaderMode::stock:
      return "stock";
    case HeaderMode::exact:
      return "exact";
  }
  return {};
}

namespace compiler {
namespace {

void add_value(Hasher& hasher, const std::string& text) { hasher.add(text); }
void add_value(Hasher& hasher, const std::vector<std::string>& texts) { hasher.add_all(texts); }
void add_value(Hasher& hasher, const std::map<std::string, std::string>& texts) { hasher.add_all(texts); }

template <class Number>
  requires std::is_integral_v<Number> || std::is_enum_v<Number>
void add_value(Hasher& hasher, Number value) {
  hasher.add(static_cast<uint64_t>(value));
}

}  // namespace

Digest request_key(const Request& request, std::string_view file_text, const SentFiles* sent) {
  Hasher hasher;
  for_each_field(request, [&hasher](RequestField /*field*/, const auto& value) { add_value(hasher, value); });
  // The rest of the input is not in the request itself.
  hasher.add(file_text);
  if (sent != nullptr) hasher.add(sent->digest());
  if (!request.exact_header.empty()) hasher.add(read_source(request.exact_header));
  return hasher.finish();
}

void add_fields_as_given(Hasher& hasher, const Request& request) {
  for_each_field_that_is_set(request, [&hasher](RequestField field, const auto& value) {
    if (field.keyed == Keyed::as_given) add_value(hasher.add(field.name), value);
  });
}

}  // namespace compiler
}  // namespace whittle
