#pragma once

#include <string>

#include "analysis/result.hpp"

namespace memroof::report::text {

// "LlamaRMSNorm, modeling_llama.py:66", and with `in_full` also ", called from train.py:43". Empty
// if the place is unknown.
std::string place_words(const analysis::Place& place, bool in_full = false);

// Those words and then the kernel's name.
std::string placed_name(const analysis::Place& place, const std::string& kernel,
                        bool in_full = false);

}  // namespace memroof::report::text
