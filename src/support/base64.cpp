#include "support/base64.hpp"

#include <nettle/base64.h>

#include "whittle/error.hpp"

namespace whittle {

std::string to_base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
  return text;
}

std::string from_base64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of('=') + 1);
  std::string bytes(BASE64_DECODE_LENGTH(text.size()), '\0');
  size_t size = bytes.size();
  base64_decode_ctx state{};
  base64_decode_init(&state);
  if (base64_decode_update(&state, &size, reinterpret_cast<uint8_t*>(bytes.data()), text.size(), text.data()) == 0)
    throw Error(ErrorKind::usage, "a text is not in base64");
  bytes.resize(size);
  return bytes;
}

}  // namespace whittle
