// After "NVR\0" comes a file header, and then blocks: a header, its sources, and its results. Each
// is a protobuf message behind its length in four bytes. The numbers of the fields are those of the
// .proto files in Nsight Compute's extras/FileFormat.

#include "import/formats/ncu/report.hpp"

#include <fmt/format.h>
#include <protozero/pbf_reader.hpp>

#include <cmath>
#include <cstring>

#include "import/builder_helpers.hpp"
#include "import/byte_stream.hpp"
#include "import/formats/ncu/launches.hpp"
#include "support/pattern.hpp"

namespace memroof::import::ncu {
namespace {

using protozero::pbf_reader;

// A field is taken only if it has the expected type, so that damage cannot be read as a value.
constexpr std::uint32_t number_field(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t bytes_field(std::uint32_t tag) {
  return protozero::tag_and_type(tag, protozero::pbf_wire_type::length_delimited);
}

std::string_view bytes_of(pbf_reader& message) {
  const auto view = message.get_view();
  return {view.data(), view.size()};
}

std::string_view bytes_in(std::string_view bytes, std::uint32_t tag) {
  pbf_reader message(bytes.data(), bytes.size());
  return message.next(tag, protozero::pbf_wire_type::length_delimited) ? bytes_of(message) : "";
}

std::uint64_t number_in(std::string_view bytes, std::uint32_t tag) {
  pbf_reader message(bytes.data(), bytes.size());
  return message.next(tag, protozero::pbf_wire_type::varint) ? message.get_uint64() : 0;
}

Sizes sizes_of(std::string_view bytes) {
  return {number_in(bytes, 1), number_in(bytes, 2), number_in(bytes, 3)};
}

// NaN for a text, and for a metric that was not collected.
double value_of(std::string_view bytes) {
  for (pbf_reader value(bytes.data(), bytes.size()); value.next(); value.skip()) {
    switch (value.tag_and_type()) {
      case protozero::tag_and_type(2U, protozero::pbf_wire_type::fixed32):
        return value.get_float();
      case protozero::tag_and_type(3U, protozero::pbf_wire_type::fixed64):
        return value.get_double();
      case number_field(4):
      case number_field(5):
        return static_cast<double>(value.get_uint64());
      default:
        break;
    }
  }
  return NAN;
}

class Messages {
 public:
  explicit Messages(const std::filesystem::path& file) : stream_(file) {}

  [[nodiscard]] std::uintmax_t offset() const {
    return stream_.bytes_read() - static_cast<std::uintmax_t>(stream_.in_avail());
  }
  bool at_end() { return stream_.sgetc() == std::char_traits<char>::eof(); }

  // It lasts until the next call.
  std::string_view next() {
    constexpr std::uint32_t largest_message_bytes = 256 << 20;
    const std::uint32_t size = next_size();
    if (size > largest_message_bytes) {
      throw support::UserError(stream_.path(),
                               "the report is damaged, or one result is past the limit of 256 MiB. "
                               "Export it with 'ncu --import REPORT --csv --page raw'.");
    }
    message_.clear();
    append(size);
    return message_;
  }

  std::uint32_t next_size() {
    message_.clear();
    append(4);
    std::uint32_t size = 0;
    std::memcpy(&size, message_.data(), sizeof size);
    return size;
  }

  void skip(std::uintmax_t bytes) {
    for (; bytes > 0; bytes -= message_.size()) {
      message_.clear();
      append(std::min<std::uintmax_t>(bytes, piece_bytes));
    }
  }

 private:
  static constexpr std::size_t piece_bytes = 1 << 20;

  // In pieces, so that a damaged length takes no memory.
  void append(std::size_t bytes) {
    while (bytes > 0) {
      const std::size_t piece = std::min(bytes, piece_bytes);
      message_.resize(message_.size() + piece);
      const auto wanted = static_cast<std::streamsize>(piece);
      if (stream_.sgetn(&message_[message_.size() - piece], wanted) != wanted)
        throw CutOff(
            stream_.path(),
            "the report is cut off before its first whole launch. Copy or write it again.");
      bytes -= piece;
    }
  }

  mutable ByteStream stream_;
  std::string message_;
};

class ReportReader {
 public:
  Launches launches;
  std::uint64_t other_results = 0;

  ReportReader(const std::filesystem::path& file, const CounterFilter& wants_counter)
      : launches(file), file_(&file), messages_(file), wants_counter_(&wants_counter) {}

  void read() {
    constexpr std::uint64_t known_version = 7;
    messages_.skip(4);
    if (const auto version = number_in(messages_.next(), 1); version != known_version) {
      throw support::UserError(*file_,
                               fmt::format("the report has format {}, and memroof reads 7. Export "
                                           "it with 'ncu --import REPORT --csv --page raw'.",
                                           version));
    }
    while (!messages_.at_end()) read_block();
  }

  // A block may name metrics that earlier results hold.
  void set_late_metrics() {
    for (const auto& [launch, name, value] : late_) {
      if (name < names_.size() && names_[name].column)
        launches.counters.set(launch, *names_[name].column, value);
    }
  }

 private:
  struct Name {
    std::optional<std::size_t> column;  // if the metric is kept
    bool names_the_device = false;
    bool numbers_the_device = false;
  };

  void read_block() {
    const std::string_view header = messages_.next();
    const std::uint64_t sources = number_in(header, 1);
    const std::uint64_t results = number_in(header, 2);
    const std::uintmax_t end =
        messages_.offset() + static_cast<std::uint32_t>(number_in(header, 5));
    for (const std::uint32_t ranges_or_graphs : {7, 8, 9})
      other_results += static_cast<std::uint32_t>(number_in(header, ranges_or_graphs));
    add_names(bytes_in(header, 4));
    take_session(bytes_in(header, 3));
    const std::string_view process = bytes_in(header, 6);
    pid_ = process.empty() ? default_pid_ : static_cast<std::uint32_t>(number_in(process, 1));
    command_ = std::filesystem::path(bytes_in(process, 3)).filename();

    for (std::uint64_t source = 0; source < sources; ++source)
      messages_.skip(messages_.next_size());
    for (std::uint64_t result = 0; result < results; ++result) add_result(messages_.next());
    if (messages_.offset() > end) throw protozero::end_of_buffer_exception();
    messages_.skip(end - messages_.offset());
  }

  void add_names(std::string_view table) {
    constexpr std::size_t most_names = 1'000'000;
    for (pbf_reader strings(table.data(), table.size());
         strings.next(1, protozero::pbf_wire_type::length_delimited);) {
      const std::string_view name = bytes_of(strings);
      const bool kept = is_nvidia_counter(name) && name.find(':') == name.npos &&
                        (Launches::needs(name) || (*wants_counter_)(name));
      names_.push_back({kept ? std::optional(launches.counters.column(name)) : std::nullopt,
                        name == device_name_metric, name == "device__attribute_device_index"});
      if (names_.size() > most_names)
        throw support::UserError(
            *file_, "the report names more than the limit of a million metrics, so it is damaged.");
    }
  }

  // Of ncu's own command, which may hold secrets, only these two choices are kept.
  void take_session(std::string_view session) {
    static const support::Pattern warm("--cache-control[ =]none");
    static const support::Pattern free_clocks("--clock-control[ =]none");
    if (const std::uint64_t pid = number_in(session, 1); pid != 0)
      default_pid_ = static_cast<std::uint32_t>(pid);
    auto& settings = launches.profile().runs.front().settings;
    if (warm.found_in(bytes_in(session, 11))) settings["cache_policy"] = "warm";
    if (free_clocks.found_in(bytes_in(session, 11))) settings["clock_control"] = "none";
  }

  void add_result(std::string_view bytes) {
    Heading heading{
        .id = static_cast<std::int64_t>(launches.size()), .pid = pid_, .command = command_};
    std::string device;
    std::string_view device_name;
    values_.clear();
    for (pbf_reader result(bytes.data(), bytes.size()); result.next();) {
      switch (result.tag_and_type()) {
        case bytes_field(5):
          heading.mangled_name = bytes_of(result);
          break;
        case bytes_field(7):
          heading.kernel = bytes_of(result);
          break;
        case bytes_field(10):
          heading.grid = sizes_of(bytes_of(result));
          break;
        case bytes_field(11):
          heading.block = sizes_of(bytes_of(result));
          break;
        case bytes_field(13):
          take_metric(bytes_of(result), device, device_name);
          break;
        case number_field(23):
          heading.stream = result.get_uint32();
          break;
        default:
          result.skip();
      }
    }
    heading.device = device;
    const profile::Id launch = launches.add(heading);
    if (!device_name.empty()) launches.name_device(launch, device_name);
    for (const auto& [name, value] : values_) {
      if (name < names_.size()) {
        launches.counters.set(launch, *names_[name].column, value);
      } else {
        late_.emplace_back(launch, name, value);
      }
    }
  }

  void take_metric(std::string_view metric, std::string& device, std::string_view& device_name) {
    const std::uint64_t id = number_in(metric, 1);
    const Name name = id < names_.size() ? names_[id] : Name{.column = 0};
    if (name.names_the_device) device_name = bytes_in(bytes_in(metric, 2), 1);
    if (!name.column && !name.numbers_the_device) return;
    const double value = value_of(bytes_in(metric, 2));
    if (!std::isfinite(value)) return;
    if (name.numbers_the_device) device = fmt::format("{}", value);
    if (name.column) values_.emplace_back(id, value);
  }

  const std::filesystem::path* file_;
  Messages messages_;
  const CounterFilter* wants_counter_;
  std::vector<Name> names_;
  std::optional<std::int64_t> default_pid_, pid_;
  std::string command_;
  std::vector<std::pair<std::uint64_t, double>> values_;  // of the result in hand, by name
  std::vector<std::tuple<profile::Id, std::uint64_t, double>> late_;
};

}  // namespace

Part read_report(const std::filesystem::path& file, const CounterFilter& wants_counter) {
  ReportReader reader(file, wants_counter);
  auto& losses = reader.launches.profile().losses;
  try {
    reader.read();
  } catch (const CutOff&) {
    if (reader.launches.size() == 0) throw;
    losses.push_back({"records-missing"_id,
                      fmt::format("{} is cut off, so launches after its first {} may be missing.",
                                  file.filename().string(), reader.launches.size()),
                      1});
  } catch (const protozero::exception&) {
    throw support::UserError(file, "the report is damaged. Copy or write it again.");
  }
  const char* remedy = "Export them with 'ncu --import REPORT --csv --page raw'.";
  if (reader.launches.size() == 0) {
    throw NothingMeasured(
        file,
        reader.other_results > 0
            ? fmt::format("the report holds only ranges or whole graphs. {}", remedy)
            : "the report holds no kernel. Check ncu's filters, and its access to the counters.");
  }
  if (reader.other_results > 0)
    losses.push_back({"events-skipped"_id,
                      fmt::format("Results of ranges or whole graphs were left out. {}", remedy),
                      reader.other_results});
  reader.set_late_metrics();
  return {file, reader.launches.finish()};
}

}  // namespace memroof::import::ncu
