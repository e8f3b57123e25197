#include "tune/code_identity.hpp"

#include <elf.h>

#include "image/image_data.hpp"
#include "runtime/cubin_symbols.hpp"

namespace whittle::tuner {

Digest code_identity(const Image& image) {
  const std::string_view cubin = image.code();
  if (!cubin.starts_with(ELFMAG)) return image.data()->code_digest;
  Hasher hasher;
  for (const Elf64_Shdr& section : runtime::sections_in(cubin)) {
    if (section.sh_type == SHT_STRTAB || section.sh_type == SHT_SYMTAB) continue;
    // Shared memory has a size and no bytes, so its offset is that of whatever follows.
    const bool has_bytes = section.sh_type != SHT_NOBITS && section.sh_offset <= cubin.size();
    hasher.add(section.sh_type).add(section.sh_info).add(section.sh_size);
    if (has_bytes) hasher.add(cubin.substr(section.sh_offset, section.sh_size));
  }
  return hasher.finish();
}

}  // namespace whittle::tuner
