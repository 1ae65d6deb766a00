#pragma once

// The profile that one CodeXL file is read into.

#include <filesystem>
#include <string_view>

#include "import/format.hpp"
#include "profile/builder.hpp"

namespace memroof::import::codexl {

class Session {
 public:
  profile::Builder builder;

  Session();

  profile::Profile& profile() { return builder.profile; }

  // Each adds the row if it is new.
  profile::Id device(std::string_view name);
  profile::Id kernel(std::string_view name);
};

// From work sizes such as "{4096,4096}", "{   16   16   1}" or "{NULL}".
profile::Shape shape_of(std::string_view global_size, std::string_view local_size);

// The profiler writes blanks and commas in names as "&nbsp;" and "&comma;".
std::string unescaped(std::string_view name);

void read_atp(const std::filesystem::path& path, Session& session);
void read_counters(const std::filesystem::path& path, const CounterFilter& wants_counter,
                   Session& session);

}  // namespace memroof::import::codexl
