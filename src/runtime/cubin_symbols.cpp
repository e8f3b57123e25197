#include "runtime/cubin_symbols.hpp"

#include "support/archive.hpp"
#include "support/text.hpp"

namespace whittle::runtime {
namespace {

/// Gives zeros past the end.
template <class T>
T record_at(std::string_view bytes, uint64_t offset) {
  return decode<T>(bytes.substr(std::min<uint64_t>(offset, bytes.size()), sizeof(T))).value_or(T());
}

}  // namespace

std::vector<Elf64_Shdr> sections_in(std::string_view cubin) {
  std::vector<Elf64_Shdr> sections;
  if (!cubin.starts_with(ELFMAG)) return sections;
  const auto header = record_at<Elf64_Ehdr>(cubin, 0);
  for (uint64_t i = 0; i < header.e_shnum; ++i)
    sections.push_back(record_at<Elf64_Shdr>(cubin, header.e_shoff + i * header.e_shentsize));
  return sections;
}

std::vector<CubinVariable> variables_in(std::string_view cubin) {
  std::vector<CubinVariable> variables;
  const std::vector<Elf64_Shdr> sections = sections_in(cubin);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::string_view names = cubin.substr(sections.at(table.sh_link).sh_offset);
    for (uint64_t at = table.sh_offset; at < table.sh_offset + table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = record_at<Elf64_Sym>(cubin, at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF) continue;
      variables.push_back({std::string(before(names.substr(symbol.st_name), {"\0", 1})), symbol.st_size, at});
    }
  }
  return variables;
}

void make_undefined(std::string& cubin, const CubinVariable& variable) {
  auto symbol = record_at<Elf64_Sym>(cubin, variable.offset);
  symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT);
  symbol.st_shndx = SHN_UNDEF;
  symbol.st_value = 0;
  cubin.replace(variable.offset, sizeof symbol, encode(symbol));
}

}  // namespace whittle::runtime
