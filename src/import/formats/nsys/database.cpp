#include "import/formats/nsys/database.hpp"

#include <fmt/format.h>

#include <array>

#include "import/database_file.hpp"
#include "import/formats/nsys/capture.hpp"
#include "import/formats/nsys/gpu_metrics.hpp"
#include "import/formats/nsys/names.hpp"
#include "import/timeline/copy_words.hpp"
#include "import/timeline/limits.hpp"
#include "import/timeline/linking.hpp"
#include "support/demangle.hpp"

namespace memroof::import::nsys {
namespace {

using support::sqlite::Statement;

std::uint32_t count_at(const Statement& row, int column) {
  return timeline::small_count(row.integer(column)).value_or(0);
}

// Each table of device work is read with the same seven columns first.
profile::Work work_in(const Statement& row, Capture& capture) {
  profile::Work work{.device = capture.device(row.integer(2), row.integer(3)),
                     .process = capture.process(row.integer(2)),
                     .stream = count_at(row, 4),
                     .graph = count_at(row, 6),
                     .correlation = count_at(row, 5)};
  if (const auto span = capture.span(row)) {
    std::tie(work.start_ns, work.end_ns) = *span;
  } else {
    capture.builder.lose(timeline::untimed_work());
  }
  return work;
}

void read_kernels(Capture& capture) {
  profile::Builder& builder = capture.builder;
  std::unordered_map<std::int64_t, profile::Id> kernels;
  for (auto row =
           capture.select("CUPTI_ACTIVITY_KIND_KERNEL",
                          {"start", "end", "globalPid", "deviceId", "streamId", "correlationId",
                           "graphId", "demangledName", "mangledName", "gridX", "gridY", "gridZ",
                           "blockX", "blockY", "blockZ", "staticSharedMemory",
                           "dynamicSharedMemory", "registersPerThread", "localMemoryPerThread"});
       row.step();) {
    const auto [kernel, is_new] = kernels.try_emplace(row.integer(7));
    if (is_new) {
      const std::string name = support::demangled(capture.text(row.integer(7)));
      const std::string symbol = row.is_null(8) ? "" : capture.text(row.integer(8));
      kernel->second =
          builder.kernel(name.empty() ? "(unnamed kernel)" : name, symbol == name ? "" : symbol);
    }
    profile::Shape shape{.grid = {count_at(row, 9), count_at(row, 10), count_at(row, 11)},
                         .block = {count_at(row, 12), count_at(row, 13), count_at(row, 14)},
                         .registers = timeline::small_count(row.optional_integer(17)),
                         .scratch_bytes = timeline::small_count(row.optional_integer(18))};
    if (!row.is_null(15)) shape.shared_bytes = count_at(row, 15) + count_at(row, 16);
    builder.profile.launches.push_back(
        {work_in(row, capture), kernel->second, builder.shape(shape)});
  }
}

// Unless it is told to trace nodes, nsys records a graph launch as one piece.
void read_whole_graphs(Capture& capture) {
  profile::Builder& builder = capture.builder;
  const std::size_t kernels = builder.profile.launches.size();
  for (auto row = capture.select(
           "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
           {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "graphId"});
       row.step();) {
    builder.profile.launches.push_back(
        {work_in(row, capture), builder.kernel(fmt::format("CUDA graph {}", row.integer(6))),
         builder.shape({})});
  }
  if (builder.profile.launches.size() == kernels) return;
  builder.profile.notes.push_back({"graphs-traced-whole"_id,
                                   "Each CUDA graph is shown as one kernel. Record with 'nsys "
                                   "profile --cuda-graph-trace=node' to see inside it."});
}

template <std::size_t Count>
std::string_view word_at(const Statement& row, int column,
                         const std::array<std::string_view, Count>& words) {
  const auto value = static_cast<std::uint64_t>(row.optional_integer(column).value_or(-1));
  return value < Count ? words[value] : "";
}

profile::Transfer transfer_in(const Statement& row, Capture& capture, std::string_view words) {
  profile::Transfer transfer{work_in(row, capture)};
  timeline::describe_transfer(words, transfer);
  if (row.optional_integer(7) >= 0) transfer.bytes = row.integer(7);
  return transfer;
}

void read_transfers(Capture& capture) {
  // In the order of ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_MEM_KIND.
  constexpr auto operations = std::to_array<std::string_view>(
      {"", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP",
       "Unified HtoD", "Unified DtoH", "Unified DtoD"});
  constexpr auto memories =
      std::to_array<std::string_view>({"Pageable", "Pinned", "", "", "Managed", "", "Managed"});
  auto& transfers = capture.builder.profile.transfers;
  for (auto row = capture.select(
           "CUPTI_ACTIVITY_KIND_MEMCPY",
           {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "graphId",
            "bytes", "copyKind", "srcKind", "dstKind", "srcDeviceId", "dstDeviceId"});
       row.step();) {
    auto copy = transfer_in(row, capture,
                            fmt::format("{} {} {}", word_at(row, 8, operations),
                                        word_at(row, 9, memories), word_at(row, 10, memories)));
    if (copy.direction == Direction::p2p && !row.is_null(11) && !row.is_null(12)) {
      copy.device = capture.device(row.integer(2), row.integer(11));
      copy.peer_device = capture.device(row.integer(2), row.integer(12));
    }
    transfers.push_back(copy);
  }
  for (auto row = capture.select("CUPTI_ACTIVITY_KIND_MEMSET",
                                 {"start", "end", "globalPid", "deviceId", "streamId",
                                  "correlationId", "graphId", "bytes"});
       row.step();) {
    transfers.push_back(transfer_in(row, capture, "memset"));
  }
}

// Empty for a process that did not use the GPU.
std::optional<profile::HostSpan> host_span_in(const Statement& row, Capture& capture,
                                              std::string_view name) {
  const auto process = capture.known_process(row.integer(2));
  const auto span = capture.span(row);
  if (process && !span) capture.builder.lose(timeline::untimed_call());
  if (!process || !span) return std::nullopt;
  return profile::HostSpan{span->first, span->second, capture.builder.name(name), *process,
                           Capture::thread_of(row.integer(2))};
}

void read_calls(Capture& capture) {
  for (auto row = capture.select("CUPTI_ACTIVITY_KIND_RUNTIME",
                                 {"start", "end", "globalTid", "nameId", "correlationId"});
       row.step();) {
    if (const auto span = host_span_in(row, capture, without_version(capture.text(row.integer(3)))))
      capture.builder.profile.api_calls.push_back({*span, count_at(row, 4)});
  }
}

// PyTorch's emit_nvtx gives each operator call a range of its own:
// "aten::mm, seq = 7, op_id = 314".
std::deque<timeline::OperatorSpan> read_ranges(Capture& capture) {
  std::deque<timeline::OperatorSpan> operators;
  for (auto row = capture.select("NVTX_EVENTS", {"start", "end", "globalTid", "text", "textId"});
       row.step();) {
    if (row.is_null(1)) continue;  // a mark, or the naming of a domain
    const std::string_view label = row.is_null(4) ? row.text(3) : capture.text(row.integer(4));
    const std::string_view name =
        label.substr(0, std::min(label.find(", seq = "), label.find(", op_id = ")));
    const auto span = host_span_in(row, capture, name);
    if (!span) continue;
    if (name != label && name.starts_with("aten::")) {
      operators.push_back({*span});
    } else {
      capture.builder.profile.ranges.push_back({*span});
    }
  }
  return operators;
}

}  // namespace

bool is_export(const InputFile& file) {
  if (!file.is_database()) return false;
  if (file.head.find("CREATE TABLE StringIds") != std::string::npos) return true;
  // Tables are made as they are first needed, so a large export's schema may lie far into the file.
  try {
    return file.name.ends_with(".sqlite") && open_database(file.path).has_table("StringIds");
  } catch (const support::UserError&) {
    return false;
  }
}

profile::Profile read_export(const std::filesystem::path& path) {
  Capture capture(open_database(path));
  read_kernels(capture);
  read_whole_graphs(capture);
  read_transfers(capture);
  read_gpu_metrics(capture);
  read_calls(capture);
  auto operators = read_ranges(capture);
  profile::Profile& profile = capture.builder.profile;
  timeline::put_in_order(profile);
  timeline::number_graphs(profile);
  timeline::link_operators(std::move(operators), profile, std::identity());
  return capture.builder.finish();
}

}  // namespace memroof::import::nsys
