#include "guest/footprint/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "spool/framing.hpp"

namespace memroof::guest::footprint {
namespace {

// Like all that reads the image, it throws std::out_of_range past the end.
template <typename Field>
Field read_at(std::string_view bytes, std::size_t offset) {
  Field field{};
  if (bytes.copy(reinterpret_cast<char*>(&field), sizeof field, offset) != sizeof field)
    throw std::out_of_range("a cubin is cut short");
  return field;
}

// From Volta to Blackwell, an instruction has 128 bits, and the lowest nine are its operation.
bool has_known_instructions(const Elf64_Ehdr& header) {
  constexpr int abi_with_wide_flags = 8;
  const unsigned chip =
      (header.e_flags >> (header.e_ident[EI_ABIVERSION] >= abi_with_wide_flags ? 8 : 0)) & 0xffU;
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_CUDA &&
         chip >= 70 && chip < 130;
}

Cubin::Function scan(std::string_view code) {
  constexpr std::size_t instruction_bytes = 16;
  Cubin::Function function;
  for (std::size_t at = 0; at < code.size(); at += instruction_bytes) {
    const unsigned operation = read_at<std::uint16_t>(code, at) & 0x1ffU;
    const auto is = [&](unsigned first, unsigned last) {
      return operation >= first && operation <= last;
    };
    if (is(0x1b4, 0x1b6)) function.gap = spool::Gap::tensor_map;  // UTMALDG, UTMASTG, UTMAREDG
    if (is(0x160, 0x16d) || is(0x194, 0x1a0)) function.gap = spool::Gap::texture;  // TEX to SURED
    if (is(0x1a5, 0x1a5)) function.gap = spool::Gap::other_access;                 // LDGMC
    function.copies_in_bulk |= is(0x1ba, 0x1bb);  // UBLKCP, UBLKRED
  }
  return function;
}

class CubinReader {
 public:
  explicit CubinReader(std::string_view image)
      : image_(image), header_(read_at<Elf64_Ehdr>(image, 0)) {
    if (!has_known_instructions(header_)) return;
    for (std::size_t index = 0; index < header_.e_shnum; ++index)
      sections_.push_back(read_at<Elf64_Shdr>(image, header_.e_shoff + index * sizeof(Elf64_Shdr)));
  }

  [[nodiscard]] Cubin read() const {
    Cubin cubin;
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type == SHT_SYMTAB) add_kernels(section, cubin);
      const bool relocates_lines =
          (section.sh_type == SHT_REL || section.sh_type == SHT_RELA) &&
          text_at(header_.e_shstrndx, section.sh_name).ends_with(".debug_line");
      if (relocates_lines && image_.size() <= spool::max_record_bytes) relocate(section, cubin);
    }
    return cubin;
  }

 private:
  // Every function's section starts at address 0, so its number sets it apart.
  static std::uint64_t address_of(const Elf64_Sym& symbol) {
    return (std::uint64_t{symbol.st_shndx} << 32) + symbol.st_value;
  }

  [[nodiscard]] std::string_view bytes_of(const Elf64_Shdr& section) const {
    return image_.substr(section.sh_offset, section.sh_size);
  }

  [[nodiscard]] std::string_view text_at(std::size_t section, std::size_t offset) const {
    const std::string_view rest = bytes_of(sections_.at(section)).substr(offset);
    return rest.substr(0, rest.find('\0'));
  }

  void add_kernels(const Elf64_Shdr& table, Cubin& cubin) const {
    constexpr unsigned is_entry = 0x10;
    Cubin::Function callable;  // Any kernel may call a function that was compiled apart.
    for (std::size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(bytes_of(table), at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      const std::string_view name = text_at(table.sh_link, symbol.st_name);
      // A kernel that launches others is timed with them.
      if (name.find("CDP2Launch") != name.npos || name.find("cudaLaunchDevice") != name.npos)
        callable.gap = spool::Gap::other_access;
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_value != 0) continue;
      Cubin::Function function = scan(bytes_of(sections_.at(symbol.st_shndx)));
      function.address = address_of(symbol);
      if ((symbol.st_other & is_entry) != 0) {
        cubin.kernels.emplace(name, function);
      } else {
        callable.gap = std::max(callable.gap, function.gap);
        callable.copies_in_bulk |= function.copies_in_bulk;
      }
    }
    for (auto& [name, kernel] : cubin.kernels) {
      if (kernel.gap == spool::Gap::none) kernel.gap = callable.gap;
      kernel.copies_in_bulk |= callable.copies_in_bulk;
    }
  }

  void relocate(const Elf64_Shdr& table, Cubin& cubin) const {
    constexpr unsigned address_type = 2;
    const bool has_addends = table.sh_type == SHT_RELA;
    const Elf64_Shdr& lines = sections_.at(table.sh_info);
    if (cubin.with_lines.empty()) cubin.with_lines = image_;
    for (std::size_t at = 0; at < table.sh_size;
         at += has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)) {
      const auto entry = read_at<Elf64_Rel>(bytes_of(table), at);
      if (ELF64_R_TYPE(entry.r_info) != address_type) continue;
      const auto symbol = read_at<Elf64_Sym>(bytes_of(sections_.at(table.sh_link)),
                                             ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
      const auto in_place = read_at<std::uint64_t>(bytes_of(lines), entry.r_offset);
      const std::uint64_t address =
          address_of(symbol) +
          (has_addends ? read_at<std::uint64_t>(bytes_of(table), at + sizeof entry) : in_place);
      std::memcpy(&cubin.with_lines[lines.sh_offset + entry.r_offset], &address, sizeof address);
    }
  }

  std::string_view image_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace

Cubin read_cubin(std::string_view image) {
  try {
    return CubinReader(image).read();
  } catch (const std::out_of_range&) {
    return {};
  }
}

}  // namespace memroof::guest::footprint
