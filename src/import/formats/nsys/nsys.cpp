// What `nsys export --type sqlite` and `nsys stats --format csv` write.

#include <algorithm>
#include <cmath>
#include <map>

#include "import/format.hpp"
#include "import/formats/nsys/database.hpp"
#include "import/formats/nsys/stats.hpp"

namespace memroof::import::nsys {
namespace {

// One capture is often present in several forms: `nsys stats` leaves its database beside its
// tables.
enum class Detail : std::uint8_t { database, trace, summary };

struct Totals {
  std::size_t count = 0;
  double time_ns = 0;

  template <typename Row>
  explicit Totals(const std::vector<Row>& rows) : count(rows.size()) {
    for (const Row& row : rows) time_ns += row.timed() ? static_cast<double>(row.duration_ns()) : 0;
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
    const Totals totals = by_launches ? Totals(ours.launches) : Totals(ours.transfers);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto& theirs = parts[i].profile;
      const Totals known = by_launches ? Totals(theirs.launches) : Totals(theirs.transfers);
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

bool recognises(const InputFile& file) { return is_export(file) || !reports_in(file).empty(); }

std::vector<Part> read(const Request& request) {
  Captures captures;
  for (const InputFile& file : request.files) {
    if (file.is_database()) captures.add({file.path, read_export(file.path)}, Detail::database);
  }
  const auto sets = report_sets(request);
  for (const Reports& reports : sets) captures.add(read_gpu_trace(reports), Detail::trace);
  for (const Reports& reports : sets) captures.add(read_summaries(reports), Detail::summary);
  if (captures.parts.empty()) {
    throw NothingMeasured(
        request.files.front().path,
        "the capture holds no CUDA kernel or copy. Record it with 'nsys profile "
        "--trace=cuda,nvtx', and give its SQLite export or its cuda_gpu_trace table.");
  }
  return std::move(captures.parts);
}

}  // namespace

extern const Format format{"Nsight Systems SQLite and stats CSV", recognises, read};

}  // namespace memroof::import::nsys
