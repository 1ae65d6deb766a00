// Nsight Systems' report, and what `nsys export --type sqlite` and `nsys stats` make of it.

#include <algorithm>
#include <cmath>
#include <map>

#include "import/format.hpp"
#include "import/formats/nsys/database.hpp"
#include "import/formats/nsys/report.hpp"
#include "import/formats/nsys/stats.hpp"

namespace memroof::import::nsys {
namespace {

// One capture is often present in several forms: `nsys stats` leaves its database beside its
// tables.
enum class Detail : std::uint8_t { database, trace, summary };

struct Totals {
  std::size_t count = 0;
  double time_ns = 0;

  Totals(const profile::Profile& profile, bool of_launches) {
    const auto add = [&](const profile::Work& work) {
      ++count;
      time_ns += work.timed() ? static_cast<double>(work.duration_ns()) : 0;
    };
    if (of_launches) {
      std::ranges::for_each(profile.launches, add);
      for (const auto& batch : profile.launch_batches) count += batch.launches - 1;
    } else {
      std::ranges::for_each(profile.transfers, add);
      for (const auto& batch : profile.copy_batches) count += batch.copies - 1;
    }
  }
};

class Captures {
 public:
  std::vector<Part> parts;

  // The most detailed must come first. What repeats an earlier one is passed over.
  void add(Part part, Detail detail) {
    const auto& ours = part.profile;
    if (ours.launches.empty() && ours.transfers.empty()) return;
    const bool by_launches = !ours.launches.empty();
    const Totals totals(ours, by_launches);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Totals known(parts[i].profile, by_launches);
      // Tables in coarser units than nanoseconds are rounded.
      const double tolerance = details_[i] == detail ? 0 : 1e-3;
      if (known.count == totals.count &&
          std::abs(known.time_ns - totals.time_ns) <= tolerance * known.time_ns)
        return;
    }
    parts.push_back(std::move(part));
    details_.push_back(detail);
  }

 private:
  std::vector<Detail> details_;
};

// The tables of one capture: "run1" of "run1_cuda_gpu_kern_sum.csv". Names matter only where a
// folder has two tables of a kind.
std::vector<Reports> report_sets(const Request& request) {
  std::multimap<Report, const InputFile*> all;
  for (const InputFile& file : request.files) {
    for (const Report report : reports_in(file)) all.emplace(report, &file);
  }
  const bool one_capture =
      std::ranges::all_of(all, [&](const auto& entry) { return all.count(entry.first) == 1; });
  std::map<std::string, Reports> sets;
  for (const auto& [report, file] : all) {
    const std::string& name = file->name;
    const std::size_t suffix =
        name.rfind("cuda_") != std::string::npos ? name.rfind("cuda_") : name.rfind("gpu");
    const std::string prefix = one_capture ? "" : name.substr(0, suffix);
    sets[sets[prefix].contains(report) ? name : prefix].emplace(report, file);
  }
  std::vector<Reports> found;
  found.reserve(sets.size());
  for (auto& [prefix, reports] : sets) found.push_back(std::move(reports));
  return found;
}

bool recognises(const InputFile& file) {
  return is_export(file) || is_report(file) || !reports_in(file).empty();
}

std::vector<Part> read(const Request& request) {
  Captures captures;
  for (const InputFile& file : request.files) {
    if (file.is_database()) captures.add({file.path, read_export(file.path)}, Detail::database);
  }
  std::vector<std::string> failures;
  for (const InputFile& file : request.files) {
    const auto is_its_export = [&](const InputFile& other) {
      return other.is_database() && other.path.stem() == file.path.stem();
    };
    if (!is_report(file) || std::ranges::any_of(request.files, is_its_export)) continue;
    try {
      captures.add({file.path, read_report(file.path)}, Detail::database);
    } catch (const NothingMeasured& failure) {
      failures.emplace_back(failure.what());
    }
  }
  const auto sets = report_sets(request);
  for (const Reports& reports : sets) captures.add(read_gpu_trace(reports), Detail::trace);
  for (const Reports& reports : sets) captures.add(read_summaries(reports), Detail::summary);
  if (captures.parts.empty() && !failures.empty()) throw NothingMeasured(failures.front());
  if (captures.parts.empty()) {
    throw NothingMeasured(
        request.files.front().path,
        "the capture holds no CUDA kernel or copy. Record it with 'nsys profile "
        "--trace=cuda,nvtx', and give its SQLite export or its cuda_gpu_trace table.");
  }
  for (const auto& failure : failures)
    captures.parts.front().profile.notes.push_back(skipped_file_note(failure));
  return std::move(captures.parts);
}

}  // namespace

extern const Format format{"Nsight Systems reports, SQLite and stats", recognises, read};

}  // namespace memroof::import::nsys
