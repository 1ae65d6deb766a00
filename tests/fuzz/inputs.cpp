#include "inputs.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <memory>
#include <sstream>

#include "spool/folder.hpp"
#include "spool/framing.hpp"
#include "spool/writer.hpp"
#include "support/scratch_folder.hpp"

namespace memroof::fuzz {
namespace {

std::string harmless_name(std::string_view typed) {
  std::string name(typed.substr(0, 60));
  const auto is_odd = [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; };
  std::ranges::replace_if(name, is_odd, '_');
  return name.empty() || name.front() == '.' ? "_" + name : name;
}

void deflate_value(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  const auto* bytes = static_cast<const Bytef*>(sqlite3_value_blob(values[0]));
  const auto byte_count = static_cast<uLong>(sqlite3_value_bytes(values[0]));
  std::vector<Bytef> packed(compressBound(byte_count));
  uLongf size = packed.size();
  compress2(packed.data(), &size, bytes, byte_count, Z_NO_COMPRESSION);
  sqlite3_result_blob64(context, packed.data(), size, SQLITE_TRANSIENT);
}

int refuse_pragmas(void* /*context*/, int action, const char* /*first*/, const char* /*second*/,
                   const char* /*database*/, const char* /*view*/) {
  return action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

template <typename Record>
std::string record(const Record& head, std::string_view tail = {}) {
  std::string bytes(reinterpret_cast<const char*>(&head),
                    std::is_empty_v<Record> ? 0 : sizeof head);
  bytes += tail;
  return std::string{static_cast<char>(Record::type), static_cast<char>(bytes.size())} + bytes;
}

}  // namespace

std::filesystem::path fixture_path(std::string_view name) {
  return std::filesystem::path(MEMROOF_FIXTURES) / name;
}

std::string fixture(std::string_view name) {
  std::ifstream file(fixture_path(name), std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::filesystem::path empty_folder() {
  static const support::ScratchFolder scratch;
  for (const auto& entry : std::filesystem::directory_iterator(scratch.path())) {
    std::filesystem::remove(entry);
  }
  return scratch.path();
}

std::string bundle(std::initializer_list<std::string_view> fixture_names) {
  std::string all;
  for (const std::string_view name : fixture_names) {
    all += fmt::format("==> {} <==\n{}", name.substr(name.rfind('/') + 1), fixture(name));
  }
  return all;
}

std::vector<std::filesystem::path> unbundle(std::string_view input) {
  constexpr std::string_view opening = "==> ";
  constexpr std::string_view closing = " <==\n";
  const auto folder = empty_folder();
  std::vector<std::filesystem::path> files;
  do {
    auto path = folder / "input";
    if (const auto end = input.find(closing); input.starts_with(opening) && end != input.npos) {
      path = folder / harmless_name(input.substr(0, end).substr(std::min(opening.size(), end)));
      input.remove_prefix(end + closing.size());
    }
    const auto next = input.find("\n==> ");
    const auto content = input.substr(0, next == input.npos ? next : next + 1);
    input.remove_prefix(content.size());
    if (path.extension() == ".sql") {
      run_sql(path.replace_extension(".db"), content);
    } else {
      std::ofstream(path, std::ios::binary) << content;
    }
    files.push_back(path);
  } while (!input.empty());
  return files;
}

bool run_sql(const std::filesystem::path& database, std::string_view statements,
             std::string_view parameter) {
  constexpr int most_steps = 20'000;
  sqlite3* handle = nullptr;
  sqlite3_open(database.c_str(), &handle);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> closer(handle, sqlite3_close);
  sqlite3_exec(handle, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN", nullptr,
               nullptr, nullptr);
  sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 1 << 20);
  sqlite3_set_authorizer(handle, refuse_pragmas, nullptr);
  sqlite3_progress_handler(handle, most_steps, [](void*) { return 1; }, nullptr);
  sqlite3_create_function(handle, "deflate", 1, SQLITE_UTF8, nullptr, deflate_value, nullptr,
                          nullptr);
  bool wrote = false;
  while (!statements.empty()) {
    const auto one = statements.substr(0, statements.find(";\n"));
    statements.remove_prefix(std::min(one.size() + 2, statements.size()));
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(handle, one.data(), static_cast<int>(one.size()), &statement, nullptr);
    if (statement == nullptr) continue;
    sqlite3_bind_blob64(statement, 1, parameter.data(), parameter.size(), SQLITE_STATIC);
    wrote |= sqlite3_step(statement) == SQLITE_DONE && sqlite3_stmt_readonly(statement) == 0;
    sqlite3_finalize(statement);
  }
  sqlite3_exec(handle, "COMMIT", nullptr, nullptr, nullptr);
  return wrote;
}

std::filesystem::path write_spools(std::string_view input) {
  constexpr std::size_t most_files = 6;
  std::vector<std::string> files{std::string(spool::signature)};
  while (input.size() >= 2) {
    const auto type = static_cast<std::uint8_t>(input[0]);
    const auto bytes = input.substr(2, static_cast<std::uint8_t>(input[1]));
    input.remove_prefix(2 + bytes.size());
    if (type == 0) {
      if (files.size() < most_files) files.emplace_back(spool::signature);
      continue;
    }
    const auto size_and_type = static_cast<std::uint32_t>(bytes.size() << 8 | type);
    const spool::Frame frame{size_and_type, spool::checksum(size_and_type, bytes)};
    if (type != UINT8_MAX) files.back().append(reinterpret_cast<const char*>(&frame), sizeof frame);
    files.back() += bytes;
  }
  auto folder = empty_folder();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto name = i == 0 ? spool::run_file : fmt::format("process-{}.spool", i);
    std::ofstream(folder / name, std::ios::binary) << files[i];
  }
  return folder;
}

std::string spool_seed() {
  using namespace spool;
  const std::string next_file(2, '\0');
  const std::string gpu = record(Device{0, 90, 132, 64, 1'980'000, 3'201'000, 6016, 60 << 20, 1},
                                 texts({"GPU-1", "NVIDIA H200"}));
  const std::string counters =
      record(CounterNames{0}, texts({"dram__bytes_read.sum", "dram__bytes_write.sum"}));
  const std::array counts{4e7, 1e7};
  const Kernel kernel{20'000, 45'000, 0, 7, 0, 2, 0, {64, 1, 1}, {256, 1, 1}, 32, 0, 0};
  const Kernel replayed{90'000, 190'000, 0, 7, 0, 3, 0, {64, 1, 1}, {256, 1, 1}, 32, 0, 0};
  std::string all = record(Setting{}, texts({setting::mode, "sample"})) +
                    record(Setting{}, texts({setting::interval_ns, "20000"})) +
                    record(Setting{}, texts({setting::exit_status, "0"})) + gpu +
                    record(Note{}, texts({"a-note", "Text."})) +
                    record(Loss{2}, texts({"a-loss", "Text."})) + record(End{});
  all += next_file + counters;
  for (std::int64_t start_ns = 1000; start_ns < 80'000; start_ns += 20'000) {
    all += record(Sample{start_ns, start_ns + 20'000, 0}, numbers(counts));
  }
  all += next_file + record(Process{884}, "./app") + record(Placement{0}, "node7") + gpu +
         record(Name{}, "_Z5scalePfi") + record(Name{}, "cudaMemcpy") +
         record(RangeStart{2000, 1, 0, 884}) + record(ApiCall{3000, 15'000, 1, 884, 1}) +
         record(Transfer{4000, 14'000, 0, 7, 0, 1, 65'536, 0, Movement::h2d, Memory::pinned,
                         Memory::device}) +
         record(kernel) + record(RangeEnd{50'000, 1}) + counters +
         record(CountedLaunch{replayed}, numbers(counts)) + record(End{});
  all += next_file + record(Process{885}, "./other") +
         record(OpenclDevice{0, 0, 0x1002, 64, 1'000'000, 1 << 30}, texts({"", "Fiji"})) +
         record(Name{}, "smooth") +
         record(OpenclCommand{
             {5000, 6000, 0, 885, 1}, 100, 200, 300, 9000, 0, {4096, 1, 1}, {64, 1, 1}}) +
         record(OpenclCommand{.call = {7000, 30'000, 0, 885, 2},
                              .queued_ns = 2100,
                              .submitted_ns = 2200,
                              .start_ns = 9100,
                              .end_ns = 20'000,
                              .bytes = 4096,
                              .work = OpenclWork::transfer,
                              .movement = Movement::d2h});
  return all;
}

}  // namespace memroof::fuzz
