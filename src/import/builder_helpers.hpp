#pragma once

// What any vendor's files record of a device, a kernel or a counter.

#include <optional>
#include <string>
#include <string_view>

#include "profile/builder.hpp"

namespace memroof::import {

// Tools write 0 for what they could not find out, so only a positive value is kept.
void set_fact(profile::Device& device, const char* property, std::optional<double> value,
              double scale = 1);

// The kernel of a name that may be mangled.
profile::Id kernel_of_symbol(profile::Builder& builder, std::string_view symbol);

bool is_nvidia_counter(std::string_view name);

// One of those in lower case, however it was typed. A group before it, as in
// "LTS.TriageCompute.lts__...", keeps its capitals.
std::string nvidia_counter_name(std::string_view typed);

}  // namespace memroof::import
