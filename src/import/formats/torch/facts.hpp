#pragma once

// PyTorch's description of a device, in memroof's terms.

#include <string>

#include "import/formats/torch/events.hpp"
#include "profile/profile.hpp"

namespace memroof::import::torch {

// `vendor` is what the API calls show, or empty.
void describe_device(const Header& header, const std::string& vendor, profile::Device& device);

}  // namespace memroof::import::torch
