#include "import/builder_helpers.hpp"

#include "support/demangle.hpp"
#include "support/text.hpp"

namespace memroof::import {

void set_fact(profile::Device& device, const char* property, std::optional<double> value,
              double scale) {
  if (value && *value > 0 && *value < 0x1p63) device.properties[property] = *value * scale;
}

profile::Id kernel_of_symbol(profile::Builder& builder, std::string_view symbol) {
  const std::string name = support::demangled(symbol);
  return builder.kernel(name, name == symbol ? "" : symbol);
}

bool is_nvidia_counter(std::string_view name) { return name.find("__") != std::string_view::npos; }

std::string nvidia_counter_name(std::string_view typed) {
  const std::size_t own_name = typed.rfind('.', typed.find("__")) + 1;
  return std::string(typed.substr(0, own_name)) + support::lower_case(typed.substr(own_name));
}

}  // namespace memroof::import
