#include "import/formats/codexl/session.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "import/formats/amd/device_facts.hpp"
#include "import/formats/amd/names.hpp"

namespace memroof::import::codexl {
namespace {

// Zeros if there is no number; an axis that is left out is 1.
std::array<std::uint32_t, 3> work_size(std::string_view text) {
  std::array<std::uint32_t, 3> size{};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    if (text.empty() && axis > 0) size[axis] = 1;
    if (text.empty() && axis == 0) break;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), size[axis]).ptr -
                       text.data());
  }
  return size;
}

}  // namespace

Session::Session() {
  builder.profile.runs.push_back({.source = "codexl"});
  builder.profile.processes.emplace_back();
}

profile::Id Session::device(std::string_view name) {
  std::string spaced(name);
  std::ranges::replace(spaced, '_', ' ');
  auto& devices = builder.profile.devices;
  const auto known = std::ranges::find(devices, spaced, &profile::Device::name);
  if (known != devices.end()) return static_cast<profile::Id>(known - devices.begin());
  return profile::append(devices, {.vendor = "amd",
                                   .name = spaced,
                                   .arch = amd::gfx_target(name),
                                   .ordinal = std::ssize(devices)});
}

profile::Id Session::kernel(std::string_view name) {
  const profile::Kernel unified = amd::unified_kernel(unescaped(name));
  return builder.kernel(unified.name, unified.mangled_name);
}

profile::Shape shape_of(std::string_view global_size, std::string_view local_size) {
  profile::Shape shape{.block = work_size(local_size)};
  const auto threads = work_size(global_size);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t block = shape.block[axis];
    if (block > 0) shape.grid[axis] = (threads[axis] + block - 1) / block;
  }
  return shape;
}

std::string unescaped(std::string_view name) {
  std::string text(name);
  using Escape = std::pair<std::string_view, std::string_view>;
  for (const auto& [escape, letter] : {Escape("&nbsp;", " "), Escape("&comma;", ",")}) {
    for (std::size_t at = 0; (at = text.find(escape, at)) != std::string::npos;)
      text.replace(at, escape.size(), letter);
  }
  return text;
}

}  // namespace memroof::import::codexl
