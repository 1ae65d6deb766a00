#pragma once

#include <string>
#include <vector>

#include "profile/operator_inputs.hpp"

namespace memroof::import::sites {

// Inputs with PyTorch's names for their types, as text for profile::parse_inputs.
std::string describe_inputs(std::vector<profile::OperatorInput> inputs);

}  // namespace memroof::import::sites
