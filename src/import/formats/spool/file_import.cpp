#include "import/formats/spool/file_import.hpp"

#include <algorithm>
#include <optional>

#include "import/formats/spool/process_records.hpp"
#include "spool/folder.hpp"
#include "spool/framing.hpp"

namespace memroof::import::spools {
namespace {

class FileImport {
 public:
  FileImport(Assembly& assembly, bool is_run_file)
      : assembly_(assembly), is_run_file_(is_run_file) {}

  void add(const spool::Entry& entry) {
    switch (entry.type) {
      case spool::Type::process:
        if (process_) throw spool::FormatError("it starts a second process");
        pid_ = entry.head<spool::Process>().pid;
        process_.emplace(assembly_, pid_, entry.tail<spool::Process>());
        return;
      case spool::Type::setting: {
        const auto pair = spool::split_texts(entry.tail<spool::Setting>(), 2);
        assembly_.settings[pair[0]] = pair[1];
        return;
      }
      case spool::Type::note: {
        const auto note = spool::split_texts(entry.tail<spool::Note>(), 2);
        assembly_.warn(note[0], note[1]);
        return;
      }
      case spool::Type::loss: {
        const auto loss = spool::split_texts(entry.tail<spool::Loss>(), 2);
        assembly_.builder.lose({loss[0], loss[1], entry.head<spool::Loss>().count});
        return;
      }
      case spool::Type::end:
        ended_ = true;
        return;
      case spool::Type::tracing:
        traces_gpu_ = true;
        return;
      default:
        process_ ? process_->add(entry) : add_launcher_record(entry);
    }
  }

  void finish(bool has_stray_bytes) {
    const bool has_work = process_ && process_->finish();
    if (ended_ || is_run_file_) return;
    // A process that only marks ranges, such as a data loader, usually ends with _exit.
    if (process_ && !has_work && !traces_gpu_ && !has_stray_bytes) return;
    if (process_) {
      assembly_.cut_short_pids.push_back(pid_);
    } else {
      assembly_.has_unfinished_file = true;
    }
    if (!has_work && series_ == nullptr) assembly_.keeps_all_samples = true;
  }

 private:
  void add_launcher_record(const spool::Entry& entry) {
    if (entry.type == spool::Type::sample) {
      add_sample(entry.head<spool::Sample>(), entry.tail<spool::Sample>());
    } else if (entry.type == spool::Type::counter_names) {
      start_series(entry.head<spool::CounterNames>().device,
                   spool::split_texts(entry.tail<spool::CounterNames>(), 1));
    } else if (entry.type == spool::Type::device) {
      const auto facts = entry.head<spool::Device>();
      const auto texts = spool::split_texts(entry.tail<spool::Device>(), 2);
      assembly_.launcher_devices[facts.id] = assembly_.device(facts, texts[0], texts[1]);
    }
  }

  void start_series(std::uint64_t ordinal, std::vector<std::string> counters) {
    series_ = &assembly_.builder.profile.sample_series.emplace_back();
    series_->device = assembly_.sampled_device(static_cast<std::uint32_t>(ordinal));
    series_->counters = std::move(counters);
  }

  void add_sample(const spool::Sample& sample, std::string_view counts) {
    if (series_ == nullptr || counts.size() != series_->counters.size() * sizeof(double)) {
      throw spool::FormatError("a sample does not fit its list of counters");
    }
    // The host's clock can be set back. Samples from the time that repeats fit no kernel.
    const bool in_order = series_->size() == 0 || sample.start_ns > series_->start_ns.back();
    if (!in_order || sample.end_ns <= sample.start_ns) {
      assembly_.builder.lose(
          {"samples-out-of-order"_id, "Samples went back in time and were left out.", 1});
      return;
    }
    counts_.clear();
    spool::append_numbers(counts, counts_);
    series_->append(sample.start_ns, sample.end_ns, counts_);
  }

  Assembly& assembly_;
  bool is_run_file_;
  std::optional<ProcessRecords> process_;
  std::int64_t pid_ = 0;
  bool traces_gpu_ = false;
  profile::SampleSeries* series_ = nullptr;
  std::vector<double> counts_;
  bool ended_ = false;
};

}  // namespace

void import_file(const std::filesystem::path& file, Assembly& assembly,
                 const std::function<void(std::uint64_t)>& on_progress) {
  const auto file_bytes = std::filesystem::file_size(file);
  FileImport import(assembly, file.filename() == spool::run_file);
  spool::Reader reader(file);
  constexpr std::uint64_t records_per_report = 65536;
  for (std::uint64_t count = 1; const auto entry = reader.next(); ++count) {
    import.add(*entry);
    if (count % records_per_report == 0) on_progress(reader.bytes_read());
  }
  import.finish(reader.bytes_read() < file_bytes);
  if (reader.bytes_read() < file_bytes) {
    assembly.builder.lose({"spool-bytes-unreadable"_id,
                           "Bytes at the end of a spool file are cut off or damaged, as by a full "
                           "disk or a kill. The records before them were read.",
                           file_bytes - reader.bytes_read()});
  }
}

}  // namespace memroof::import::spools
