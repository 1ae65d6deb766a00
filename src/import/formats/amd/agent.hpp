#pragma once

// A GPU as rocprofv3 describes it, under the same field names in CSV, JSON and rocpd.

#include <functional>
#include <optional>
#include <string_view>

#include "import/text/json_stream.hpp"
#include "profile/profile.hpp"

namespace memroof::import::amd {

using AgentNumber = std::function<std::optional<double>(std::string_view field)>;

// Empty if the agent is a CPU.
std::optional<profile::Device> agent_device(std::string_view name, std::string_view product_name,
                                            const AgentNumber& number);
std::optional<profile::Device> agent_device(const text::JsonRecord& agent);

}  // namespace memroof::import::amd
