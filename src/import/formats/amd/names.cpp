#include "import/formats/amd/names.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/demangle.hpp"
#include "support/spaces.hpp"
#include "support/text.hpp"

namespace memroof::import::amd {
namespace {

bool remove_name_suffix(std::string_view& name, std::string_view suffix) {
  const bool found = name.size() > suffix.size() &&
                     support::equal_ignoring_case(name.substr(name.size() - suffix.size()), suffix);
  if (found) name.remove_suffix(suffix.size());
  return found;
}

std::optional<std::size_t> remove_channel(std::string_view& name) {
  const std::size_t bracket = name.find('[');
  if (bracket == std::string_view::npos || !name.ends_with(']')) return std::nullopt;
  std::size_t channel = 0;
  const auto parsed = std::from_chars(&name[bracket + 1], &name.back(), channel);
  if (parsed.ec != std::errc{} || parsed.ptr != &name.back()) return std::nullopt;
  name = name.substr(0, bracket);
  return channel;
}

// rocprof's own metrics are in mixed case. One that is not listed stays as it is typed.
std::string_view as_rocprof_spells(std::string_view name) {
  static const auto metrics = support::split(
      "L2CacheHit MemUnitBusy MemUnitStalled WriteUnitStalled LDSBankConflict ALUStalledByLDS "
      "GPUBusy VALUBusy SALUBusy VALUUtilization Wavefronts VALUInsts SALUInsts LDSInsts",
      ' ');
  const auto known = std::ranges::find_if(
      metrics, [&](auto metric) { return support::equal_ignoring_case(metric, name); });
  return known == metrics.end() ? name : *known;
}

}  // namespace

profile::Kernel unified_kernel(std::string_view recorded) {
  std::string storage;
  std::string_view bare = support::trimmed(support::with_plain_spaces(recorded, storage));
  // rocprof v1 leaves the quotation marks of its CSV in its database.
  if (bare.size() > 2 && bare.starts_with('"') && bare.ends_with('"'))
    bare = bare.substr(1, bare.size() - 2);
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    remove_name_suffix(bare, suffix);
  }
  const std::string name(bare.empty() ? "(unnamed kernel)" : bare);
  return {support::demangled(name), name.starts_with("_Z") ? name : ""};
}

CounterName unified_counter(std::string_view recorded) {
  std::string spelling(support::trimmed(recorded));
  std::ranges::replace_if(spelling, [](char c) { return c == ' ' || c == '-'; }, '_');
  std::string_view name = spelling;
  const auto channel = remove_channel(name);
  if (support::equal_ignoring_case(name, "FetchSize")) return {"FETCH_SIZE"};
  if (support::equal_ignoring_case(name, "WriteSize")) return {"WRITE_SIZE"};
  if (name.find('_') == std::string_view::npos)
    return {std::string(as_rocprof_spells(name)), channel};

  remove_name_suffix(name, "_sum");
  std::string reduction;
  for (const std::string_view suffix : {"_avr", "_max", "_min"}) {
    if (reduction.empty() && remove_name_suffix(name, suffix)) reduction = suffix;
  }
  std::string upper(name);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return {upper + reduction, channel};
}

}  // namespace memroof::import::amd
