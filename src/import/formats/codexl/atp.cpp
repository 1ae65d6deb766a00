// =====ocl Timestamp Output=====
// 4242
// 1
// 54 clEnqueueWriteBuffer 1000 3000 4596 CL_COMMAND_WRITE_BUFFER 2000 4000 5000 9000 0 0x2A 0 0x29
// Fiji 4096
//
// A thread, its number of entries, and the entries. The lines above the first section hold the
// program's environment, and are not read.

#include <fmt/format.h>

#include "import/formats/codexl/arguments.hpp"
#include "import/formats/codexl/session.hpp"
#include "import/text/numbers.hpp"
#include "import/text/records.hpp"
#include "import/timeline/limits.hpp"
#include "import/timeline/linking.hpp"
#include "support/text.hpp"

namespace memroof::import::codexl {
namespace {

enum class Section : std::uint8_t { other, arguments, timestamps, hsa_kernels, markers };

Section section_named(std::string_view title) {
  const auto holds = [&](std::string_view word) {
    return title.find(word) != std::string_view::npos;
  };
  if (holds("Kernel Timestamp Output")) return Section::hsa_kernels;
  if (holds("Timestamp Output")) return Section::timestamps;
  if (holds("API Trace Output")) return Section::arguments;
  return holds("Perfmarker Output") ? Section::markers : Section::other;
}

// The fields of an entry of the timestamp section.
enum Field : std::uint8_t {
  call_name = 1,
  call_start = 2,
  hsa_copy_start = 4,
  command_name = 5,
  queued = 6,
  submitted = 7,
  command_start = 8,
  queue_id = 10,
  device_name = 14,
  transfer_size = 15,
  kernel_name = 16
};

// Empty for markers, barriers and other commands that move nothing.
std::optional<profile::Transfer> transfer_of(std::string_view command) {
  using enum Direction;
  using enum profile::TransferKind;
  const auto holds = [&](std::string_view word) {
    return command.find(word) != std::string_view::npos;
  };
  if (holds("_UNMAP")) return profile::Transfer{{}, unmap, h2d};
  if (holds("_MAP")) return profile::Transfer{{}, map, d2h};
  if (holds("_READ_")) return profile::Transfer{{}, copy, d2h};
  if (holds("_WRITE_")) return profile::Transfer{{}, copy, h2d};
  if (holds("_COPY_")) return profile::Transfer{{}, copy, d2d, profile::HostMemory::none};
  if (holds("FILL")) return profile::Transfer{{}, fill, d2d, profile::HostMemory::none};
  if (holds("_SVM_MEMCPY")) return profile::Transfer{};
  return std::nullopt;
}

class AtpReader {
 public:
  AtpReader(const std::filesystem::path& path, Session& session)
      : path_(path), lines_(path), session_(&session) {}

  void read() {
    while (lines_.next_line()) {
      const std::string_view line = support::trimmed(lines_.line());
      if (line.starts_with("=====")) {
        end_block();
        section_ = section_named(line);
        awaits_count_ = section_ == Section::hsa_kernels;
      } else if (section_ != Section::other && !line.empty()) {
        read_line(line);
      }
    }
    end_block();
    // HSA does not say which agents a copy was between.
    if (!profile().transfers.empty() && profile().devices.empty()) session_->device("");
    timeline::put_in_order(profile());
  }

 private:
  profile::Profile& profile() { return session_->profile(); }

  void read_line(std::string_view line) {
    fields_.clear();
    for (std::size_t at = 0; at != std::string_view::npos; at = line.find_first_not_of(" \t", at)) {
      fields_.push_back(line.substr(at, line.find_first_of(" \t", at) - at));
      at += fields_.back().size();
    }
    if (fields_.size() == 1 && text::parse_integer(line)) return read_block_header();
    if (section_ == Section::arguments) arguments_.add(place_, line);
    if (section_ == Section::timestamps) read_call();
    if (section_ == Section::hsa_kernels) read_hsa_kernel(line);
    if (section_ == Section::markers) read_marker();
    ++place_.second;
    if (lines_.line_is_unterminated()) {
      profile().notes.push_back(
          {"file-unterminated"_id,
           fmt::format("{} has no line ending after its last entry, which may be cut short.",
                       path_.string())});
    }
  }

  void read_block_header() {
    if (awaits_count_) {
      stated_entries_ = integer(0);
    } else {
      end_block();
      place_.first = integer(0);
    }
    awaits_count_ = !awaits_count_;
  }

  void end_block() {
    if (section_ != Section::arguments && stated_entries_ > place_.second) {
      session_->builder.lose(
          {"records-missing"_id,
           "The trace has fewer entries than it announces: the run or the file was cut off.",
           static_cast<std::uint64_t>(stated_entries_ - place_.second)});
    }
    stated_entries_ = place_.second = 0;
    open_markers_.clear();
  }

  void read_call() {
    const std::int64_t start_ns = integer(call_start);
    const std::int64_t end_ns = integer(call_start + 1);
    ++correlation_;
    if (start_ns > 0 && timeline::is_usable_span(start_ns, end_ns)) {
      profile().api_calls.push_back({span_of(fields_[call_name], start_ns, end_ns), correlation_});
    } else {
      session_->builder.lose(timeline::untimed_call());
    }
    if (fields_[call_name].starts_with("hsa_amd_memory_async_copy") &&
        fields_.size() > hsa_copy_start) {
      profile::Transfer copy{work_from(hsa_copy_start)};
      copy.correlation = correlation_;
      copy.bytes = arguments_.bytes(place_);
      profile().transfers.push_back(copy);
    } else if (fields_.size() > queued) {  // a call that failed stops short of it
      read_command();
    }
  }

  void read_command() {
    const std::string_view command = field(command_name);
    auto transfer = transfer_of(command);
    if (!transfer && !command.ends_with("NDRANGE_KERNEL") && !command.ends_with("_TASK")) return;
    profile::Work work = work_from(command_start);
    work.device = session_->device(field(device_name));
    work.stream = timeline::small_count(integer(queue_id)).value_or(0);
    work.correlation = correlation_;
    profile().queue_times.push_back({event_time(queued), event_time(submitted), 0, correlation_});
    if (!transfer) {
      const auto shape = fields_.size() > kernel_name + 2
                             ? shape_of(field(kernel_name + 1), field(kernel_name + 2))
                             : profile::Shape();
      profile().launches.push_back(
          {work, session_->kernel(field(kernel_name)), session_->builder.shape(shape)});
      return;
    }
    static_cast<profile::Work&>(*transfer) = work;
    transfer->bytes = arguments_.bytes(place_);
    const bool states_size =
        fields_.size() > transfer_size && transfer->kind != profile::TransferKind::unmap;
    if (!transfer->bytes && states_size && integer(transfer_size) >= 0)
      transfer->bytes = integer(transfer_size);
    profile().transfers.push_back(*transfer);
  }

  // The symbol, which may hold blanks, then its handle, start, end, agent, agent's handle and
  // queue.
  void read_hsa_kernel(std::string_view line) {
    std::size_t handle = 1;
    while (!field(handle).starts_with("0x") && !text::parse_integer(field(handle))) ++handle;
    profile::Work work = work_from(handle + 1);
    work.device = session_->device(field(handle + 3));
    work.stream = timeline::small_count(integer(handle + 5)).value_or(0);
    const auto symbol = support::trimmed(line.substr(0, fields_[handle].data() - line.data()));
    profile().launches.push_back({work, session_->kernel(symbol), session_->builder.shape({})});
  }

  // "clBeginPerfMarker name time group", "clEndPerfMarker time", "clEndPerfMarkerEx time name
  // group"
  void read_marker() {
    if (field(0) == "clBeginPerfMarker") {
      open_markers_.emplace_back(unescaped(field(1)), integer(2));
    } else if (field(0).starts_with("clEndPerfMarker") && !open_markers_.empty()) {
      const auto& [name, start_ns] = open_markers_.back();
      if (timeline::is_usable_span(start_ns, integer(1))) {
        profile().ranges.push_back(
            {span_of(fields_.size() > 2 ? unescaped(field(2)) : name, start_ns, integer(1))});
      }
      open_markers_.pop_back();
    }
  }

  profile::HostSpan span_of(std::string_view name, std::int64_t start_ns, std::int64_t end_ns) {
    return {start_ns, end_ns, session_->builder.name(name), 0,
            static_cast<std::uint32_t>(place_.first)};
  }

  profile::Work work_from(std::size_t start_field) {
    const std::int64_t start_ns = integer(start_field);
    const std::int64_t end_ns = integer(start_field + 1);
    if (start_ns > 0 && timeline::is_usable_span(start_ns, end_ns)) return {start_ns, end_ns};
    session_->builder.lose(timeline::untimed_work());
    return {};
  }

  [[nodiscard]] std::int64_t event_time(std::size_t position) const {
    const std::int64_t time_ns = integer(position);
    return time_ns > 0 && time_ns < timeline::latest_ns ? time_ns : profile::no_time;
  }

  [[nodiscard]] std::string_view field(std::size_t position) const {
    if (position >= fields_.size())
      fail(
          "the entry stops short, as where a file is cut off. Copy the file again, or delete that "
          "line.");
    return fields_[position];
  }

  [[nodiscard]] std::int64_t integer(std::size_t position) const {
    const auto value = text::parse_integer(field(position));
    if (!value)
      fail(fmt::format("'{:.60}' should be a whole number. Mend or delete the line.",
                       field(position)));
    if (text::has_lost_digits(field(position)))
      fail(fmt::format(
          "{:.60} has lost its last digits, as in a spreadsheet. Use the original file.",
          field(position)));
    return *value;
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw support::UserError(path_, lines_.row_line_number(), message);
  }

  std::filesystem::path path_;
  text::Records lines_;
  Session* session_;
  Section section_ = Section::other;
  std::vector<std::string_view> fields_;
  Arguments arguments_;
  CallPlace place_;
  bool awaits_count_ = false;
  std::int64_t stated_entries_ = 0;
  std::uint64_t correlation_ = 0;
  std::vector<std::pair<std::string, std::int64_t>> open_markers_;
};

}  // namespace

void read_atp(const std::filesystem::path& path, Session& session) {
  AtpReader(path, session).read();
}

}  // namespace memroof::import::codexl
