#include "import/formats/torch/events.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "import/text/json_parser.hpp"
#include "import/text/numbers.hpp"
#include "import/timeline/limits.hpp"
#include "support/pattern.hpp"

namespace memroof::import::torch {
namespace {

using namespace std::string_view_literals;

// What the object or array that is being read holds.
enum class Scope : std::uint8_t {
  outside,
  root,
  distributed,
  devices,
  device,
  events,
  event,
  arguments,
  grid,
  block,
  types,
  values,
  dims,
  strides,
  ignored
};

template <typename Target, std::size_t Count>
const Target* find_key(const std::array<std::pair<std::string_view, Target>, Count>& keys,
                       std::string_view key) {
  const auto found = std::ranges::find(keys, key, &std::pair<std::string_view, Target>::first);
  return found == keys.end() ? nullptr : &found->second;
}

constexpr auto argument_numbers = std::to_array<std::pair<std::string_view, Number Event::*>>(
    {{"correlation", &Event::correlation},
     {"device", &Event::device},
     {"fromDevice", &Event::device},
     {"toDevice", &Event::to_device},
     {"stream", &Event::stream},
     {"graph id", &Event::graph},
     {"bytes", &Event::bytes},
     {"registers per thread", &Event::registers},
     {"shared memory", &Event::shared_bytes},
     {"Sequence number", &Event::node},
     {"Fwd thread id", &Event::forward_thread},
     {"kind", &Event::copy_kind}});

constexpr auto argument_lists =
    std::to_array<std::pair<std::string_view, Scope>>({{"grid", Scope::grid},
                                                       {"block", Scope::block},
                                                       {"Input type", Scope::types},
                                                       {"Concrete Inputs", Scope::values},
                                                       {"Input Dims", Scope::dims},
                                                       {"Input dims", Scope::dims},
                                                       {"Input Strides", Scope::strides}});

constexpr auto device_numbers =
    std::to_array<std::pair<std::string_view, Number DeviceProperties::*>>(
        {{"id", &DeviceProperties::id},
         {"totalGlobalMem", &DeviceProperties::memory_bytes},
         {"computeMajor", &DeviceProperties::major},
         {"computeMinor", &DeviceProperties::minor},
         {"numSms", &DeviceProperties::compute_units},
         {"warpSize", &DeviceProperties::wave_size},
         {"maxThreadsPerMultiprocessor", &DeviceProperties::threads_per_unit}});

// From the digits, since a double holds microseconds since 1970 only to the nearest 250 ns.
Number nanoseconds_of(double microseconds, std::string_view spelling) {
  if (!(std::abs(microseconds) * 1e3 < static_cast<double>(timeline::latest_ns)))
    return std::nullopt;
  if (spelling.find_first_not_of("0123456789.") != std::string_view::npos) {
    long double precise = microseconds;  // holds every 64-bit integer
    const auto parsed = std::from_chars(spelling.begin(), spelling.end(), precise);
    return std::llround((parsed.ptr == spelling.end() ? precise : microseconds) * 1000);
  }
  const std::size_t point = std::min(spelling.find('.'), spelling.size());
  std::int64_t total = 0;
  for (const char digit : spelling.substr(0, point)) total = 10 * total + (digit - '0');
  const auto decimal = [&](std::size_t place) {
    return point + place < spelling.size() ? spelling[point + place] - '0' : 0;
  };
  return 1000 * total + 100 * decimal(1) + 10 * decimal(2) + decimal(3) + (decimal(4) >= 5 ? 1 : 0);
}

class EventReader final : public text::JsonHandler {
 public:
  Header header;

  EventReader(const std::filesystem::path& path, const std::function<void(Event&)>& take)
      : path_(&path), take_(&take) {}

  void key(std::string_view name) override { key_ = name; }

  void start_object() override {
    const Scope inner = object_scope();
    if (inner == Scope::device) header.devices.emplace_back();
    enter(inner);
  }

  void end_object() override {
    if (scope() == Scope::event) {
      (*take_)(event_);
      event_ = {};
      record_values_ = 0;
    }
    scopes_.pop_back();
  }

  void start_array() override {
    const bool in_list = scope() == Scope::dims || scope() == Scope::strides;
    if (in_list && list_depth() == 0) next_input();
    if (scope() == Scope::dims && list_depth() == 1) input().members.emplace_back();
    enter(in_list ? scope() : array_scope());
  }

  void end_array() override { scopes_.pop_back(); }

  void string(std::string_view value) override {
    count_value();
    if (std::string* place = text_place()) {
      *place = value;
    } else if (scope() == Scope::event && key_ == "pid"sv && take_labelled_pid(value)) {
      return;
    } else if (!value.empty() && value.front() >= '0' && value.front() <= '9' &&
               scope() != Scope::ignored) {
      // ROCm's API calls quote their numbers.
      if (const auto number = text::parse_number(value)) take_real(*number, value);
    }
  }

  void number(text::JsonNumber number) override {
    count_value();
    if (scope() == Scope::ignored) return;
    if (const auto whole = number.integer()) {
      take_integer(*whole);
    } else if (const auto value = number.value()) {
      take_real(*value, number.spelling);
    }
  }

  void null() override { string({}); }

  // PyTorch escapes too little in names, such as the backslashes of a path.
  std::optional<Resumption> resumption() override {
    if (scopes_.size() < 3 || scopes_[2] != Scope::events) return std::nullopt;
    scopes_.resize(1);
    event_ = {};
    record_values_ = 0;
    return Resumption{"ph", R"({"traceEvents":[)"};
  }
  void lose_records(std::size_t count) override { header.damaged_events += count; }

 private:
  bool take_labelled_pid(std::string_view pid) {
    static const support::Pattern labelled(R"(^(\D+\d.*?)[ _:-]+(\d+)$)");
    const auto parts = labelled.groups_in(pid);
    if (parts.empty()) return false;
    event_.merged_rank = parts[1];
    event_.pid = text::parse_integer(parts[2]);
    return true;
  }

  [[nodiscard]] Scope scope() const { return scopes_.back(); }
  // How many arrays deep in the list of an operator's dims or strides.
  [[nodiscard]] std::size_t list_depth() const {
    constexpr std::size_t scopes_of_list = 6;
    return scopes_.size() - scopes_of_list;
  }

  // Only what is kept counts: an event's values, and before the events the devices'.
  void count_value() {
    if (scope() != Scope::ignored && scope() != Scope::events)
      text::check_json_record_size(*path_, ++record_values_);
  }

  void enter(Scope inner) {
    count_value();
    scopes_.push_back(inner);
  }

  void take_integer(std::int64_t value) {
    if (Number* time = time_place()) {
      if (value > -timeline::latest_ns / 1000 && value < timeline::latest_ns / 1000)
        *time = value * 1000;
    } else if (Number* place = number_place()) {
      *place = value;
    } else if (profile::Extents* extents = extents_place()) {
      extents->push_back(value);
    } else {
      add_counter(static_cast<double>(value));
    }
  }

  void take_real(double value, std::string_view spelling) {
    if (Number* time = time_place()) {
      *time = nanoseconds_of(value, spelling);
    } else if (!add_counter(value) && std::abs(value) < 0x1p62 && value == std::floor(value)) {
      take_integer(static_cast<std::int64_t>(value));
    }
  }

  [[nodiscard]] Scope object_scope() const {
    if (scope() == Scope::events) return Scope::event;
    if (scope() == Scope::event && key_ == "args"sv) return Scope::arguments;
    if (scope() == Scope::outside) return Scope::root;
    if (scope() == Scope::devices) return Scope::device;
    return scope() == Scope::root && key_ == "distributedInfo"sv ? Scope::distributed
                                                                 : Scope::ignored;
  }

  Scope array_scope() {
    if (scope() == Scope::root && key_ == "traceEvents"sv) return Scope::events;
    if (scope() == Scope::root && key_ == "deviceProperties"sv) return Scope::devices;
    if (scope() != Scope::arguments) return Scope::ignored;
    inputs_seen_ = 0;
    const Scope* list = find_key(argument_lists, key_);
    return list != nullptr ? *list : Scope::ignored;
  }

  // An operator's types, dims, strides and values are lists side by side.
  profile::OperatorInput& next_input() {
    if (++inputs_seen_ > event_.inputs.size()) event_.inputs.emplace_back();
    return input();
  }
  profile::OperatorInput& input() { return event_.inputs[inputs_seen_ - 1]; }

  std::string* text_place() {
    switch (scope()) {
      case Scope::event:
        if (key_ == "ph"sv) return &event_.phase;
        if (key_ == "cat"sv) return &event_.category;
        return key_ == "name"sv ? &event_.name : nullptr;
      case Scope::arguments:
        return key_ == "name"sv ? &event_.label : nullptr;
      case Scope::types:
        return &next_input().type;
      case Scope::values:
        return &next_input().value;
      case Scope::device:
        return key_ == "name"sv ? &header.devices.back().name : nullptr;
      case Scope::root:
        return key_ == "host_name"sv ? &header.host : nullptr;
      default:
        return nullptr;
    }
  }

  Number* time_place() {
    if (scope() != Scope::event) return nullptr;
    if (key_ == "ts"sv) return &event_.start_ns;
    return key_ == "dur"sv ? &event_.duration_ns : nullptr;
  }

  Number* number_place() {
    if (scope() == Scope::arguments) {
      const auto* member = find_key(argument_numbers, key_);
      return member != nullptr ? &(event_.**member) : nullptr;
    }
    if (scope() == Scope::device) {
      const auto* member = find_key(device_numbers, key_);
      return member != nullptr ? &(header.devices.back().**member) : nullptr;
    }
    if (scope() == Scope::event && key_ == "pid"sv) return &event_.pid;
    if (scope() == Scope::event && key_ == "tid"sv) return &event_.thread;
    if (scope() == Scope::distributed && key_ == "rank"sv) return &header.rank;
    if (scope() == Scope::distributed && key_ == "world_size"sv) return &header.ranks;
    return scope() == Scope::root && key_ == "baseTimeNanoseconds"sv ? &header.base_ns : nullptr;
  }

  profile::Extents* extents_place() {
    if (scope() == Scope::grid) return &event_.grid;
    if (scope() == Scope::block) return &event_.block;
    if (scope() == Scope::strides && list_depth() == 1) return &input().strides;
    if (scope() == Scope::dims && list_depth() == 1) return &input().dims;
    return scope() == Scope::dims && list_depth() == 2 ? &input().members.back() : nullptr;
  }

  bool add_counter(double value) {
    if (scope() != Scope::arguments || key_.find("__") == std::string::npos) return false;
    event_.counters.emplace_back(key_, value);
    return true;
  }

  const std::filesystem::path* path_;
  const std::function<void(Event&)>* take_;
  std::vector<Scope> scopes_{Scope::outside};
  std::string key_;
  Event event_;
  std::size_t inputs_seen_ = 0;
  std::size_t record_values_ = 0;
};

}  // namespace

Header read_events(const std::filesystem::path& path, const std::function<void(Event&)>& take) {
  EventReader reader(path, take);
  text::parse_json(path, reader);
  return std::move(reader.header);
}

}  // namespace memroof::import::torch
