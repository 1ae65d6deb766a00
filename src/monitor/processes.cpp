#include "monitor/processes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "spool/command_line.hpp"
#include "support/text.hpp"

namespace memroof::monitor {
namespace {

// The words at the start of a file of /proc/<pid>.
std::vector<std::string> process_words(std::int64_t pid, const char* file_name) {
  std::array<char, 512> bytes{};
  std::ifstream file(fmt::format("/proc/{}/{}", pid, file_name));
  file.read(bytes.data(), bytes.size());
  std::istringstream text({bytes.data(), static_cast<std::size_t>(file.gcount())});
  std::vector<std::string> words;
  for (std::string word; std::getline(text, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace

std::vector<Process> describe_processes(const std::map<std::int64_t, ProcessUse>& uses_by_pid) {
  const auto not_idle =
      std::ranges::count_if(uses_by_pid, [](const auto& entry) { return !entry.second.idle; });
  std::vector<Process> processes;
  for (const auto& [pid, use] : uses_by_pid) {
    const auto name = process_words(pid, "comm");
    Process process{pid, name.empty() ? "" : std::string(support::trimmed(name.front())),
                    spool::command_to_record(process_words(pid, "cmdline"), false),
                    use.memory_bytes};
    if (use.idle) {
      process.estimated_share_pct = 0;
    } else if (not_idle == 1) {
      process.estimated_share_pct = 100;
    }
    processes.push_back(std::move(process));
  }
  std::ranges::stable_sort(processes, std::greater{},
                           [&](const Process& each) { return uses_by_pid.at(each.pid).activity; });
  return processes;
}

}  // namespace memroof::monitor
