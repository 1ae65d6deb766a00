#include "import/sites/symbols.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include "spool/stack.hpp"
#include "support/demangle.hpp"

namespace memroof::import::sites {
namespace {

// The library's own search for separate debug files would also ask a debuginfod server.
constexpr Dwfl_Callbacks only_the_binary{.find_debuginfo = [](Dwfl_Module*, void**, const char*,
                                                              Dwarf_Addr, const char*, const char*,
                                                              GElf_Word, char**) { return -1; }};

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::uint32_t number_of(Dwarf_Die* entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
  return static_cast<std::uint32_t>(value);
}

// "ns::step<float>" for "void ns::step<float>(int)".
std::string without_signature(const std::string& name) {
  std::size_t first = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    constexpr std::string_view anonymous = "(anonymous namespace)";
    if (name.compare(at, anonymous.size(), anonymous) == 0) at += anonymous.size() - 1;
    depth += name[at] == '<' ? 1 : (name[at] == '>' ? -1 : 0);
    if (depth == 0 && name[at] == ' ') first = at + 1;
    if (depth == 0 && name[at] == '(') return name.substr(first, at - first);
  }
  return name;
}

}  // namespace

class Symbols::Binary {
 public:
  Binary(const std::string& name, const std::string& stamp) : name_(name) {
    const std::string path = name.starts_with("~/") ? spool::home_folder() + name.substr(1) : name;
    if (stamp.empty() || spool::stamp_of(path) != stamp) return;
    session_.reset(dwfl_begin(&only_the_binary));
    if (!session_) return;
    module_ = dwfl_report_elf(session_.get(), "", path.c_str(), -1, 0, /*add_p_vaddr=*/true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  const std::vector<SourceFrame>& frames_at(std::uint64_t address) {
    const auto [entry, is_new] = known_.try_emplace(address);
    if (is_new) entry->second = resolve(address);
    return entry->second;
  }

 private:
  // Clang writes no table of addresses, so each unit is asked.
  Dwarf_Die* unit_at(std::uint64_t address) {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
      if (dwarf_haspc(unit, address) == 1) return unit;
    }
    return nullptr;
  }

  std::vector<SourceFrame> resolve(std::uint64_t address) {
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char* mangled =
        module_ != nullptr
            ? dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr)
            : nullptr;
    const std::string function = without_signature(support::demangled(text_or_empty(mangled)));
    Dwarf_Die* unit = module_ != nullptr ? unit_at(address) : nullptr;
    Dwarf_Line* line = unit != nullptr ? dwarf_getsrc_die(unit, address) : nullptr;
    int number = 0;
    if (line == nullptr || dwarf_lineno(line, &number) != 0 || number <= 0)
      return {{name_, 0,
               mangled != nullptr ? fmt::format("{}+{:#x}", function, offset)
                                  : fmt::format("{:#x}", address)}};

    std::vector<SourceFrame> frames{{text_or_empty(dwarf_linesrc(line, nullptr, nullptr)),
                                     static_cast<std::uint32_t>(number), function}};
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(unit, &files, nullptr);
    for (Dwarf_Die& scope : scopes_at(unit, address)) {
      if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
      frames.back().function = text_or_empty(dwarf_diename(&scope));
      frames.push_back({text_or_empty(dwarf_filesrc(files, number_of(&scope, DW_AT_call_file),
                                                    nullptr, nullptr)),
                        number_of(&scope, DW_AT_call_line), function});
    }
    return frames;
  }

  // Innermost first. The first search follows an inlined function to its definition, and only the
  // second to its caller.
  static std::vector<Dwarf_Die> scopes_at(Dwarf_Die* unit, std::uint64_t address) {
    const auto list = [](auto search) {
      Dwarf_Die* found = nullptr;
      const int count = search(&found);
      const std::unique_ptr<Dwarf_Die, decltype(&std::free)> owned(found, std::free);
      return count > 0 ? std::vector(found, found + count) : std::vector<Dwarf_Die>();
    };
    auto scopes = list([&](Dwarf_Die** found) { return dwarf_getscopes(unit, address, found); });
    return scopes.empty()
               ? scopes
               : list([&](Dwarf_Die** found) { return dwarf_getscopes_die(scopes.data(), found); });
  }

  std::string name_;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
  std::map<std::uint64_t, std::vector<SourceFrame>> known_;
};

Symbols::Symbols() = default;
Symbols::~Symbols() = default;

const std::vector<SourceFrame>& Symbols::frames_at(const std::string& binary,
                                                   const std::string& stamp,
                                                   std::uint64_t address) {
  auto& known = binaries_[{binary, stamp}];
  if (!known) known = std::make_unique<Binary>(binary, stamp);
  return known->frames_at(address);
}

}  // namespace memroof::import::sites
