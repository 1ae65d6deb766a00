#pragma once

// This folder holds the small concepts that several layers share. It has only headers, and uses
// nothing but the standard library, so that code inside the user's program may use it too.

#include <stdexcept>
#include <string>
#include <string_view>

namespace memroof {

// A warning or a note. data/diagnostics.toml gives each id's meaning and remedy.
struct Diagnostic {
  std::string id;
  std::string text;  // sentences for the user, about this case
};

// The id of a diagnostic, a loss or a finding, as in "file-skipped"_id. It compiles only if the
// register has it.
consteval const char* operator""_id(const char* id, std::size_t length) {
  for (const std::string_view registered : {
#include "vocabulary/diagnostic_ids.inc"
       }) {
    if (registered == std::string_view(id, length)) return id;
  }
  throw std::invalid_argument("add this id to data/diagnostics.toml");
}

}  // namespace memroof
