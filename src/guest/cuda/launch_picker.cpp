#include "guest/cuda/launch_picker.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

#include "guest/cuda/nvtx.hpp"
#include "spool/folder.hpp"

namespace memroof::guest {
namespace {

// Either form of the name may match, as in `analyze --kernel`.
bool matches(const regex_t& pattern, const std::string& symbol) {
  const auto found_in = [&](const char* name) {
    return regexec(&pattern, name, 0, nullptr, 0) == 0;
  };
  const std::unique_ptr<char, void (*)(void*)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  return found_in(symbol.c_str()) || (demangled && found_in(demangled.get()));
}

}  // namespace

LaunchPicker::LaunchPicker(const spool::Settings& settings)
    : needs_range_(!settings.at(spool::setting::exact_range).empty()),
      skip_(std::stoull(settings.at(spool::setting::exact_skip))),
      count_(std::stoull(settings.at(spool::setting::exact_count))) {
  const std::string& expression = settings.at(spool::setting::exact_kernel);
  if (expression.empty()) return;
  if (regcomp(&name_pattern_.emplace(), expression.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::invalid_argument("--kernel is not a regular expression");
  }
}

bool LaunchPicker::pick(const Identity& launch, const std::function<std::uint64_t()>& signature) {
  // Seeds and step numbers make every signature new, so those are counted ever more rarely.
  constexpr std::uint64_t patience = 4;
  if (needs_range_ && !inside_chosen_range()) return false;
  const auto [entry, is_new] = histories_.try_emplace(launch);
  History& history = entry->second;
  if (is_new) history.name_matches = !name_pattern_ || matches(*name_pattern_, launch.mangled_name);
  if (history.launches++ < skip_ || !history.name_matches) return false;
  picked_ = &history;
  picked_signature_ = signature();
  const auto known = history.size_of_signature.find(picked_signature_);
  if (known != history.size_of_signature.end())
    return history.sizes[known->second].counted < count_;
  ++history.futile_signatures;
  return history.futile_signatures <= patience || std::has_single_bit(history.futile_signatures);
}

void LaunchPicker::note_counted(double duration_ns) {
  constexpr double same_size_ratio = 1.15;
  constexpr double jitter_ns = 2000;
  std::vector<Size>& sizes = picked_->sizes;
  const auto [place, is_new] = picked_->size_of_signature.try_emplace(picked_signature_);
  if (is_new) {
    const auto like = std::ranges::find_if(sizes, [&](const Size& size) {
      const auto [least, most] = std::minmax(size.duration_ns, duration_ns);
      return most <= same_size_ratio * least + jitter_ns;
    });
    place->second = static_cast<std::size_t>(like - sizes.begin());
    if (like == sizes.end()) sizes.push_back({duration_ns});
  }
  if (sizes[place->second].counted++ < count_) picked_->futile_signatures = 0;
}

}  // namespace memroof::guest
