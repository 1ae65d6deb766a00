#include "report/exchange_csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

#include "report/exchange/fields.hpp"
#include "report/exchange/tables.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text_file.hpp"

namespace memroof::report {

namespace {

std::string samples_name(int number) {
  return number == 1 ? "samples.csv" : fmt::format("samples-{}.csv", number);
}

// An export has metadata, begins each table in its own way, and numbers its samples from one on.
std::set<std::filesystem::path> earlier_export_in(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  const auto take = [&](const std::string& name, std::string_view header) {
    return support::head_of(folder / name).starts_with(header) &&
           files.insert(folder / name).second;
  };
  if (!take("metadata.csv", "scope,id,key,value")) return files;
  take("activity.csv", "pid,kind,start_ns,end_ns,");
  take("host.csv", "pid,span,start_ns,end_ns,");
  take("counters.csv", "launch,pass,duration_ns");
  for (const auto table : profile::tables_with_own_csv_file())
    take(fmt::format("{}.csv", table), "id,");
  for (int number = 1; take(samples_name(number), "start_ns,end_ns,");) ++number;
  return files;
}

// Such a file stays. But it must not stand where we write, nor be read as part of the export.
void refuse_others_file(const std::filesystem::path& file, std::size_t sample_series) {
  const std::string name = file.filename();
  bool in_the_way = !name.starts_with("samples-") || name.ends_with(".gz") ||
                    support::head_of(file).find("start_ns") != std::string::npos;
  for (std::size_t number = 2; number <= sample_series; ++number)
    in_the_way = in_the_way || name == samples_name(static_cast<int>(number));
  if (in_the_way) {
    throw support::UserError(
        file,
        "already exists, and is not from an earlier export. Move it, or choose another folder.");
  }
}

}  // namespace

std::vector<std::filesystem::path> exchange_files_in(const std::filesystem::path& folder) {
  std::string names = R"(activity|samples(-\d+)?|host|counters|metadata)";
  for (const auto table : profile::tables_with_own_csv_file()) names.append("|").append(table);
  const support::Pattern layout_name(fmt::format(R"(^({})\.csv(\.gz)?$)", names));
  std::vector<std::filesystem::path> files;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
    if (layout_name.found_in(entry.path().filename().string())) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

void write_exchange_csv(const profile::Profile& profile, const std::filesystem::path& folder,
                        support::Overwrite overwrite) {
  auto earlier_files = earlier_export_in(folder);
  for (const auto& file : exchange_files_in(folder)) {
    if (!earlier_files.contains(file)) refuse_others_file(file, profile.sample_series.size());
  }
  if (overwrite == support::Overwrite::refuse && !earlier_files.empty()) {
    throw support::UserError(
        *earlier_files.begin(),
        "already exists. Choose another folder, or pass --force to replace it.");
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw support::UserError(
        folder, fmt::format("cannot be made a folder: {}. Choose another place.", error.message()));
  }

  std::list<exchange::CsvFile> files;
  const auto start = [&](const std::string& name) -> exchange::CsvFile& {
    earlier_files.erase(folder / name);
    return files.emplace_back(folder / name, overwrite);
  };
  exchange::write_metadata(profile, start("metadata.csv"));
  exchange::write_activity(profile, start("activity.csv"));
  if (exchange::has_host_rows(profile)) exchange::write_host(profile, start("host.csv"));
  profile::for_each_table(profile, [&]<typename Row>(const std::vector<Row>& rows) {
    if constexpr (profile::table_of<Row>.has_own_csv_file()) {
      if (rows.empty()) return;
      exchange::write_side_table(profile, rows, start(fmt::format("{}.csv", Row::table.name)));
    }
  });
  if (!profile.counter_tables.empty()) exchange::write_counters(profile, start("counters.csv"));
  for (int number = 1; const auto& series : profile.sample_series) {
    exchange::write_samples(series, start(samples_name(number)));
    ++number;
  }
  for (auto& file : files) file.close();
  // What is left of an earlier export would be read as part of this one.
  for (const auto& file : earlier_files) std::filesystem::remove(file);
  for (auto& file : files) file.commit();
}

}  // namespace memroof::report
