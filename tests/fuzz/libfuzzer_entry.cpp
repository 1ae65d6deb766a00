// One program for all targets. run.py sets:
//   MEMROOF_FUZZ_TARGET   the target; without it, the program lists them
//   MEMROOF_FUZZ_FOLDER   holds corpus/, which gets the seeds, and findings/

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "targets.hpp"

namespace {

const memroof::fuzz::Target* chosen_target = nullptr;
const char* work_folder = nullptr;
std::string_view current_input;

void save(const std::string& name, std::string_view bytes) {
  if (work_folder == nullptr) return;
  std::ofstream(std::filesystem::path(work_folder) / name, std::ios::binary) << bytes;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's and UBSan's
extern "C" {

[[gnu::weak]] void __ubsan_get_current_report_data(const char** kind, const char** message,
                                                   const char** file, unsigned* line,
                                                   unsigned* column, char** address);

// UBSan reports each place once and goes on, so that one shallow fault does not hide the others.
void __ubsan_on_report() {
  const char *kind = nullptr, *message = nullptr, *file = nullptr;
  unsigned line = 0, column = 0;
  char* address = nullptr;
  __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
  save(fmt::format("findings/{}-{}-{}", kind, std::filesystem::path(file).stem().string(), line),
       current_input);
}

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const auto all = memroof::fuzz::targets();
  const char* name = std::getenv("MEMROOF_FUZZ_TARGET");
  const auto found =
      std::ranges::find(all, name == nullptr ? "" : name, &memroof::fuzz::Target::name);
  if (found == all.end()) {
    for (const auto& target : all) fmt::print("{}\n", target.name);
    std::exit(name == nullptr ? 0 : 2);
  }
  chosen_target = &*found;
  work_folder = std::getenv("MEMROOF_FUZZ_FOLDER");
  for (int number = 0; const std::string& seed : found->seeds()) {
    save(fmt::format("corpus/seed-{}", number++), seed);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  current_input = {reinterpret_cast<const char*>(bytes), size};
  refusal_of(*chosen_target, current_input);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
