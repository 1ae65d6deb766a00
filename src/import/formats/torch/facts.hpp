#pragma once

// PyTorch's descriptions of devices and of an operator's inputs, in memroof's terms.

#include <string>
#include <vector>

#include "import/formats/torch/events.hpp"
#include "profile/profile.hpp"

namespace memroof::import::torch {

// `vendor` is what the API calls show, or empty.
void describe_device(const Header& header, const std::string& vendor, profile::Device& device);

// As text for profile::parse_inputs.
std::string describe_inputs(std::vector<profile::OperatorInput> inputs);

}  // namespace memroof::import::torch
