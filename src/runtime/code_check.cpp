#include "runtime/code_check.hpp"

#include <elf.h>

#include <algorithm>

#include "support/archive.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::runtime {
namespace {

bool holds(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

template <class T>
std::optional<T> read_at(std::string_view bytes, uint64_t offset) {
  return holds(bytes, offset, sizeof(T)) ? decode<T>(bytes.substr(offset, sizeof(T))) : std::nullopt;
}

bool is_whole_cubin(std::string_view bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  if (!header || !holds(bytes, header->e_phoff, uint64_t{header->e_phnum} * header->e_phentsize)) return false;
  for (uint64_t i = 0; i < header->e_shnum; ++i) {
    const auto section = read_at<Elf64_Shdr>(bytes, header->e_shoff + i * header->e_shentsize);
    // Sections of NVIDIA's own types, such as shared memory, may have a size and no bytes.
    const bool has_bytes = section && section->sh_type != SHT_NOBITS && section->sh_type < SHT_LOPROC;
    if (!section || (has_bytes && !holds(bytes, section->sh_offset, section->sh_size))) return false;
  }
  return true;
}

bool is_whole_fatbin(std::string_view bytes) {
  const auto header_size = read_at<uint16_t>(bytes, 6);
  const auto content_size = read_at<uint64_t>(bytes, 8);
  return header_size && content_size && holds(bytes, *header_size, *content_size);
}

/// After a header come sections. Each has a kind, whose top bit says that it is aligned, and a length. Kind 0 ends
/// them.
bool is_whole_tile_ir(std::string_view bytes) {
  constexpr uint64_t kHeaderBytes = 12;
  uint64_t at = kHeaderBytes;
  const auto read_number = [&] {
    uint64_t number = 0;
    for (unsigned shift = 0; at < bytes.size() && shift < 35; shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes[at++]);
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    return number;
  };
  while (at < bytes.size() && bytes[at] != 0) {
    const bool is_aligned = static_cast<uint8_t>(bytes[at++]) >= 0x80;
    const uint64_t length = read_number();
    const uint64_t alignment = is_aligned ? std::max<uint64_t>(read_number(), 1) : 1;
    at = (at + alignment - 1) / alignment * alignment + length;
  }
  return at < bytes.size();
}

}  // namespace

CodeFormat check_code(std::string_view bytes, std::string_view origin) {
  const auto refuse = [origin](std::string_view why) { return Error(ErrorKind::usage, concat(origin, " ", why)); };
  if (bytes.starts_with(ELFMAG)) {
    if (!is_whole_cubin(bytes)) throw refuse("is a cubin that is cut short or damaged");
    if (read_at<Elf64_Ehdr>(bytes, 0).value_or(Elf64_Ehdr()).e_machine != EM_CUDA)
      throw refuse("is code for the host, not a cubin");
    return CodeFormat::cubin;
  }
  if (bytes.starts_with("\x50\xED\x55\xBA")) {
    if (!is_whole_fatbin(bytes)) throw refuse("is a fatbin that is cut short");
    return CodeFormat::fatbin;
  }
  if (bytes.starts_with(kTileIrMagic)) {
    if (!is_whole_tile_ir(bytes)) throw refuse("is Tile IR that is cut short");
    return CodeFormat::tile_ir;
  }
  const std::string_view text = before(bytes, std::string_view("\0", 1));
  if (!contains(text, ".version") || !contains(text, ".target"))
    throw refuse("is not PTX in UTF-8, a cubin or a fatbin");
  return CodeFormat::ptx;
}

std::string target_of(std::string_view code) {
  if (!code.starts_with(ELFMAG)) {
    const std::string_view rest = after(before(code, {"\0", 1}), ".target ");
    return std::string(rest.substr(0, rest.find_first_of(", \t\n")));
  }
  // From version 8 of NVIDIA's ELF format, the number is in the second byte of the flags.
  const Elf64_Ehdr header = read_at<Elf64_Ehdr>(code, 0).value_or(Elf64_Ehdr());
  return concat("sm_", (header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U)) & 0xffU);
}

bool is_relocatable(std::string_view code) {
  return code.starts_with(ELFMAG) && read_at<Elf64_Ehdr>(code, 0).value_or(Elf64_Ehdr()).e_type == ET_REL;
}

}  // namespace whittle::runtime
