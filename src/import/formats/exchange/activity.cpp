// pid,kind,start_ns,end_ns,stream,bytes,name
// 1,kernel,1798219719698370855,1798219719698656294,7,,fill_1g
// 1,copy,1798219719705036402,1798219719705535248,7,268435456,h2d pinned

#include <fmt/format.h>

#include <algorithm>

#include "import/formats/exchange/recording.hpp"
#include "import/name_map.hpp"
#include "import/timeline/linking.hpp"
#include "support/demangle.hpp"
#include "support/spreadsheet.hpp"
#include "support/text.hpp"

namespace memroof::import::exchange {
namespace {

template <typename Enum>
void take_word(std::string_view word, Enum& value) {
  const auto words = words_of(value);
  const auto found = std::ranges::find(words, word);
  if (found != words.end() && word != "unknown") value = static_cast<Enum>(found - words.begin());
}

// A copy's name is its direction, then its host memory.
void describe_copy(std::string_view name, profile::Transfer& copy) {
  std::string words = support::lower_case(name);
  std::ranges::replace_if(
      words, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  for (const auto word : support::split(words, ' ')) {
    take_word(word, copy.direction);
    take_word(word, copy.host_memory);
  }
  if (copy.direction == Direction::d2d || copy.direction == Direction::p2p) {
    if (copy.host_memory == profile::HostMemory::unknown)
      copy.host_memory = profile::HostMemory::none;
  }
}

class ActivityReader {
 public:
  ActivityReader(const std::filesystem::path& path, Recording& recording)
      : recording_(&recording), table_(path, {.required = {"start_ns", "end_ns"}}) {}

  void read() {
    auto& profile = recording_->builder.profile;
    while (table_.next_row()) read_row();
    times_.check_precision(profile);
    if (profile.launches.empty() && profile.transfers.empty() && profile.runs.empty()) {
      throw support::UserError(table_.path(),
                               "the table has no rows. Check that the program used "
                               "the GPU, and that the file is whole.");
    }
    // In order of time, so that sorting the rows changes nothing.
    if (!dispatch_ && !launch_) timeline::number_launches(profile);
  }

 private:
  void read_row() {
    const auto is_kind = [&](std::string_view word) {
      return support::equal_ignoring_case(table_.text(kind_), word);
    };
    constexpr auto kinds = words_of(profile::TransferKind{});
    if (is_kind("kernel")) {
      read_launch();
    } else if (is_kind("memcpy")) {
      read_transfer(profile::TransferKind::copy);
    } else if (is_kind("memset")) {
      read_transfer(profile::TransferKind::fill);
    } else if (const auto found = std::ranges::find_if(kinds, is_kind); found != kinds.end()) {
      read_transfer(static_cast<profile::TransferKind>(found - kinds.begin()));
    } else {
      table_.fail(
          fmt::format("the kind '{:.60}' is not kernel, copy, fill, map, unmap, migration or "
                      "fault. Mend or delete the row.",
                      table_.text(kind_)));
    }
    text::note_if_unterminated(table_, recording_->builder.profile);
  }

  profile::Work read_work() {
    const auto [start_ns, end_ns] = times_.read();
    return {.start_ns = start_ns,
            .end_ns = end_ns,
            .device = recording_->device(table_.integer(device_)),
            .process = recording_->process(table_.integer(process_), table_.integer(pid_)),
            .stream = small_count(stream_),
            .graph = small_count(graph_),
            .correlation = static_cast<std::uint64_t>(table_.integer(correlation_).value_or(0))};
  }

  void read_launch() {
    profile::Launch launch{read_work()};
    launch.kernel = read_kernel();
    launch.shape = read_shape();
    launch.dispatch = small_count(dispatch_);
    launch.replayed = small_count(replayed_) != 0;
    launch.node =
        static_cast<std::uint16_t>(node_ ? read_count(table_, node_, UINT16_MAX).value_or(0) : 0);
    const profile::Id id = profile::append(recording_->builder.profile.launches, launch);
    if (const auto label = table_.integer(launch_))
      recording_->labelled[profile::Launch::table.name][*label] = id;
  }

  profile::Id read_kernel() {
    const auto symbol = support::cell_text(table_.text(name_));
    if (const auto known = kernels_.find(symbol); known != kernels_.end()) return known->second;
    const auto starts_with_it = [&](const auto& known) { return known.first.starts_with(symbol); };
    const bool ends_the_file = table_.row_is_unterminated() && name_ + 1 == table_.columns().size();
    const std::string name = support::demangled(symbol);
    const bool broken_symbol = symbol.starts_with("_Z") && name == symbol;
    if (ends_the_file && (broken_symbol || std::ranges::any_of(kernels_, starts_with_it))) {
      table_.fail("the file is cut off in a kernel's name. Copy it again, or delete that row.");
    }
    if (name.empty()) table_.fail("the kernel has no name. Mend or delete the row.");
    return kernels_[std::string(symbol)] =
               recording_->builder.kernel(name, name == symbol ? "" : symbol);
  }

  profile::Id read_shape() {
    profile::Shape shape{.shared_bytes = read_count(table_, shared_bytes_),
                         .registers = read_count(table_, registers_),
                         .scratch_bytes = read_count(table_, scratch_bytes_)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      shape.grid[axis] = read_count(table_, grid_[axis], INT64_MAX).value_or(0);
      shape.block[axis] = small_count(block_[axis]);
    }
    return recording_->builder.shape(shape);
  }

  void read_transfer(profile::TransferKind kind) {
    profile::Transfer transfer{read_work()};
    transfer.kind = kind;
    transfer.bytes = read_count(table_, bytes_, INT64_MAX);
    if (const auto peer = table_.integer(peer_device_))
      transfer.peer_device = recording_->device(peer);
    describe_copy(table_.text(name_), transfer);
    if (kind == profile::TransferKind::fill && transfer.direction == Direction::unknown) {
      describe_copy("d2d", transfer);
    }
    const profile::Id id = profile::append(recording_->builder.profile.transfers, transfer);
    if (const auto label = table_.integer(transfer_))
      recording_->labelled[profile::Transfer::table.name][*label] = id;
  }

  using Optional = std::optional<text::Column>;

  std::uint32_t small_count(Optional column) {
    return column ? static_cast<std::uint32_t>(read_count(table_, column).value_or(0)) : 0;
  }

  Recording* recording_;
  text::Table table_;
  TimeColumns times_{table_};
  text::Column kind_ = table_.column("kind");
  text::Column name_ = table_.column("name");
  Optional pid_ = table_.find("pid");
  Optional stream_ = table_.find("stream");
  Optional bytes_ = table_.find("bytes");
  Optional device_ = table_.find("device");
  Optional process_ = table_.find("process");
  Optional graph_ = table_.find("graph");
  Optional correlation_ = table_.find("correlation");
  Optional peer_device_ = table_.find("peer_device");
  Optional launch_ = table_.find("launch");
  Optional transfer_ = table_.find("transfer");
  Optional dispatch_ = table_.find("dispatch");
  Optional node_ = table_.find("node");
  Optional replayed_ = table_.find("replayed");
  std::array<Optional, 3> grid_{table_.find("grid_x"), table_.find("grid_y"),
                                table_.find("grid_z")};
  std::array<Optional, 3> block_{table_.find("block_x"), table_.find("block_y"),
                                 table_.find("block_z")};
  Optional shared_bytes_ = table_.find("shared_bytes");
  Optional registers_ = table_.find("registers");
  Optional scratch_bytes_ = table_.find("scratch_bytes");
  NameMap<profile::Id> kernels_;  // by symbol
};

}  // namespace

void read_activity(const std::filesystem::path& path, Recording& recording) {
  ActivityReader(path, recording).read();
}

}  // namespace memroof::import::exchange
