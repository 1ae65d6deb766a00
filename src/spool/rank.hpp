#pragma once

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

namespace memroof::spool {

struct JobPlace {
  std::int64_t rank;
  std::int64_t ranks;  // in the job, or 0 if the launcher does not say
};

inline std::optional<std::int64_t> count_in(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return std::nullopt;
  std::int64_t number = -1;
  const char* end = value + std::strlen(value);
  if (std::from_chars(value, end, number).ptr != end || number < 0) return std::nullopt;
  return number;
}

// What a parallel job's launcher told this process.
inline std::optional<JobPlace> own_place() {
  // The innermost launcher comes first, since srun may start torchrun or mpirun. The second
  // variable, mostly the job's size, shows that the first is that launcher's: a batch script has
  // SLURM_PROCID too.
  for (const auto& [rank, witness] : {std::pair{"MEMROOF_RANK", "MEMROOF_RANK"},
                                      {"RANK", "WORLD_SIZE"},
                                      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                      {"PMI_RANK", "PMI_SIZE"},
                                      {"PMIX_RANK", "PMIX_NAMESPACE"},
                                      {"PALS_RANKID", "PALS_APID"},
                                      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    const auto number = count_in(rank);
    if (!number || std::getenv(witness) == nullptr) continue;
    const std::string_view name = witness;
    const bool is_size = name.ends_with("_SIZE") || name.ends_with("_TASKS");
    return JobPlace{*number, is_size ? count_in(witness).value_or(0) : 0};
  }
  return std::nullopt;
}

inline std::optional<std::int64_t> own_rank() {
  const auto place = own_place();
  return place ? std::optional(place->rank) : std::nullopt;
}

inline bool is_one_of_several_ranks() {
  const auto place = own_place();
  return place && (place->rank != 0 || place->ranks != 1);
}

}  // namespace memroof::spool
