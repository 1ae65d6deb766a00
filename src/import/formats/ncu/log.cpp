#include "import/formats/ncu/log.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "import/text/log_lines.hpp"
#include "support/text.hpp"

namespace memroof::import::ncu {
namespace {

constexpr std::size_t most_messages = 5;
constexpr std::size_t longest_message = 400;

// A spreadsheet may have quoted the line, and padded it with separators.
std::optional<std::string_view> message_after(std::string_view line, std::string_view tag) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (!line.starts_with(tag)) return std::nullopt;
  line.remove_prefix(tag.size());
  return support::trimmed(line.substr(0, line.find_last_not_of(",;\t\" ") + 1));
}

void remember(std::vector<std::string>& messages, std::string_view message) {
  std::string sentence(message.substr(0, longest_message));
  if (sentence.empty()) return;
  if (!sentence.ends_with('.')) sentence += '.';
  if (messages.size() < most_messages && std::ranges::count(messages, sentence) == 0) {
    messages.push_back(std::move(sentence));
  }
}

bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

}  // namespace

bool holds_a_log(std::string_view head) {
  if (head.find('\0') != std::string_view::npos) return false;
  return std::ranges::any_of(support::split(head, '\n'), [](std::string_view line) {
    if (!mentions(line, "==")) return false;
    line = text::without_label(line).text;
    return message_after(line, "==PROF== ") || message_after(line, "==ERROR== ") ||
           message_after(line, "==WARNING== ");
  });
}

bool Log::take(std::string_view line) {
  if (const auto error = message_after(line, "==ERROR==")) {
    remember(errors_, *error);
    return true;
  }
  const auto warning = message_after(line, "==WARNING==");
  if (!warning) return message_after(line, "==PROF==").has_value();
  // These two only repeat options that the user chose.
  if (mentions(*warning, "uncontrolled GPU caches")) {
    caches_uncontrolled_ = true;
  } else if (mentions(*warning, "unmodified GPU clocks")) {
    clocks_uncontrolled_ = true;
  } else {
    remember(warnings_, *warning);
  }
  return true;
}

void Log::add_to(profile::Profile& profile) const {
  auto& settings = profile.runs.front().settings;
  if (caches_uncontrolled_) settings["cache_policy"] = "warm";
  if (clocks_uncontrolled_) settings["clock_control"] = "none";
  if (!errors_.empty()) {
    profile.notes.push_back(
        {"profiler-error"_id, fmt::format("Nsight Compute reported errors, so launches "
                                          "or their values may be missing: {}",
                                          fmt::join(errors_, " "))});
  }
  if (!warnings_.empty()) {
    profile.notes.push_back({"profiler-warning"_id,
                             fmt::format("Nsight Compute warned: {}", fmt::join(warnings_, " "))});
  }
}

std::string Log::why_there_is_no_table() const {
  const auto& messages = errors_.empty() ? warnings_ : errors_;
  if (messages.empty()) {
    return "this Nsight Compute output has no table of kernels. Let ncu finish, or give the report "
           "that it wrote.";
  }
  return fmt::format(
      "this Nsight Compute output has no table of kernels. ncu said: {} Mend that, and "
      "run it again.",
      fmt::join(messages, " "));
}

}  // namespace memroof::import::ncu
