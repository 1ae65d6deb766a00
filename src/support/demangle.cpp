#include "support/demangle.hpp"

#define HAVE_DECL_BASENAME 1  // else libiberty declares its own, which clashes with glibc's
#include <libiberty/demangle.h>

#include <stdexcept>

namespace memroof::support {
namespace {

// A symbol may refer back to its own parts, so that a few hundred bytes spell out to gigabytes.
// abi::__cxa_demangle is the same code, but cannot be stopped.
constexpr std::size_t longest_name_bytes = std::size_t{1} << 20;

// The demangler allocates nothing, so it can be left at any point.
void append_to_name(const char* part, std::size_t size, void* context) {
  auto& name = *static_cast<std::string*>(context);
  if (name.size() + size > longest_name_bytes) throw std::length_error("name");
  name.append(part, size);
}

}  // namespace

std::string_view without_template_return_type(std::string_view name) {
  const std::size_t open = name.find_first_of("<(");
  if (open == name.npos || name[open] == '(' || name.substr(open).starts_with("<unnamed>"))
    return name;
  int depth = 0;
  for (std::size_t at = open; at + 1 < name.size(); ++at) {
    if (name[at] == '<' || (name[at] == '(' && depth > 0)) ++depth;
    if (name[at] == '>' || name[at] == ')') --depth;
    if (depth > 0) continue;
    if (name[at] == '(') break;
    // Only a template's signature has a return type.
    if (name[at] == ' ') return name.find('<', at) != name.npos ? name.substr(at + 1) : name;
  }
  return name;
}

std::string demangled(std::string_view symbol) {
  std::string text(symbol);
  if (!symbol.starts_with("_Z")) return text;  // a kernel called "f" is not the type float
  try {
    std::string name;
    if (cplus_demangle_v3_callback(text.c_str(), DMGL_PARAMS | DMGL_TYPES, append_to_name, &name) ==
        0) {
      return text;
    }
    return name;
  } catch (const std::length_error&) {
    return text;
  }
}

}  // namespace memroof::support
