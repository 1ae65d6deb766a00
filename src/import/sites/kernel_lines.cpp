#include "import/sites/kernel_lines.hpp"

#include <elfutils/libdw.h>
#include <libelf.h>

#include <memory>
#include <vector>

#include "support/pattern.hpp"

namespace memroof::import::sites {
namespace {

SourceFrame frame_of(Dwarf_Line* line) {
  const char* file = dwarf_linesrc(line, nullptr, nullptr);
  int number = 0;
  if (file == nullptr || dwarf_lineno(line, &number) != 0) return {};
  return {file, static_cast<std::uint32_t>(number)};
}

void add_rows(Dwarf_Lines* lines, std::size_t count,
              std::map<std::uint64_t, SourceFrame>& from_address) {
  static const support::Pattern toolkit(
      R"(/triton/language/|/include/(cuda|cub|thrust|crt|cccl|cupy|sm_\d|device_|cooperative_groups))");
  std::map<const Dwarf_Line*, std::size_t> positions;
  std::vector<SourceFrame> frames;  // of the present function's rows
  for (std::size_t index = 0; index < count; ++index) {
    Dwarf_Line* line = dwarf_onesrcline(lines, index);
    positions[line] = index;
    SourceFrame frame = frame_of(line);
    // The caller's row is counted from its function's start, but the library counts from the
    // table's.
    const auto caller = positions.find(dwarf_linecontext(lines, line));
    if (caller != positions.end() && caller->second < frames.size() && toolkit.found_in(frame.file))
      frame = frames[caller->second];
    Dwarf_Addr address = 0;
    bool ends_function = false;
    dwarf_lineaddr(line, &address);
    dwarf_lineendsequence(line, &ends_function);
    frames.push_back(from_address[address] = ends_function ? SourceFrame{} : frame);
    if (ends_function) frames.clear();
  }
}

}  // namespace

KernelLines::KernelLines(std::string image) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(image.data(), image.size()),
                                                     elf_end);
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr, dwarf_end);
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* lines = nullptr;
  std::size_t count = 0;
  for (Dwarf_Off offset = 0; dwarf && dwarf_next_lines(dwarf.get(), offset, &offset, &unit, nullptr,
                                                       nullptr, &lines, &count) == 0;) {
    add_rows(lines, count, from_address_);
  }
}

const SourceFrame* KernelLines::at(std::uint64_t address) const {
  const auto next = from_address_.upper_bound(address);
  if (next == from_address_.begin() || std::prev(next)->second.line == 0) return nullptr;
  return &std::prev(next)->second;
}

}  // namespace memroof::import::sites
