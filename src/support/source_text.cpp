#include "support/source_text.hpp"

#include <fcntl.h>

#include <system_error>

#include "support/file.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle {

std::string read_source(const std::string& path) {
  try {
    const File file(path, O_RDONLY);
    if (file.stamp().is_folder()) throw Error(ErrorKind::usage, concat("'", path, "' is a folder; name a source file"));
    return file.read(kMaxSourceBytes + 1);
  } catch (const std::system_error& error) {
    throw Error(ErrorKind::usage, error.what());
  }
}

std::string encoding_problem(std::string_view bytes) {
  const size_t zero = bytes.find('\0');
  const bool has_wide_mark = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  // Without a mark, ASCII in UTF-16 still shows as a zero in every other byte.
  const bool alternates = zero < 2 && bytes.size() > 5 && bytes[zero + 1] != '\0' && bytes[zero + 2] == '\0' &&
                          bytes[zero + 3] != '\0' && bytes[zero + 4] == '\0';
  if (has_wide_mark || alternates) return "is in UTF-16 or UTF-32; save it as UTF-8";
  if (zero != std::string_view::npos) return concat("is binary, not source text: byte ", zero, " is zero");
  // NVRTC would see such a file as one line, which a comment at its start would swallow whole.
  if (contains(trim(bytes), "\r") && !contains(bytes, "\n"))
    return "ends its lines with CR alone; save it with LF or CRLF";
  return {};
}

std::string_view clean_source(std::string_view bytes, std::string_view name) {
  if (bytes.size() > kMaxSourceBytes) {
    throw Error(ErrorKind::usage, concat("'", name, "' is over the limit of ", kMaxSourceBytes >> 20U, " MiB"));
  }
  if (const std::string problem = encoding_problem(bytes); !problem.empty()) {
    throw Error(ErrorKind::usage, concat("'", name, "' ", problem));
  }
  return without_byte_order_mark(bytes);
}

}  // namespace whittle
