// The database of rocmProfileData's tracer. Its tables begin with "rocpd_", as do those of
// rocprofv3's.

#include <fmt/format.h>

#include <unordered_map>

#include "import/database_file.hpp"
#include "import/format.hpp"
#include "import/formats/amd/execution.hpp"
#include "import/formats/rocprof/trace.hpp"

namespace memroof::import::rpd {
namespace {

using support::sqlite::Database;

// What the call that issued some work says of it.
struct Call {
  amd::Dispatch dispatch;
  std::string kernel;
  bool grid_counts_items = false;
  std::optional<std::int64_t> bytes;
};

class Reader {
 public:
  explicit Reader(const std::filesystem::path& file)
      : database_(open_database(file)), execution_(file, "rpd", {}) {
    for (auto row = select("rocpd_string", "id, string"); row.step();)
      texts_[row.integer(0)] = row.text(1);
  }

  Part read() {
    read_calls();
    std::unordered_map<std::int64_t, std::int64_t> call_of;
    for (auto row = select("rocpd_api_ops", "op_id, api_id"); row.step();)
      call_of[row.integer(0)] = row.integer(1);
    for (auto row =
             select("rocpd_op", "id, gpuId, queueId, start, \"end\", description_id, opType_id",
                    "ORDER BY start");
         row.step();) {
      const Call& call = calls_[call_of[row.integer(0)]];
      amd::Dispatch work = call.dispatch;
      work.times = {row.integer(3), row.integer(4)};
      work.agent = row.integer(1);
      work.stream = row.integer(2);
      const std::string& described = texts_[row.integer(5)];
      const std::string& type = texts_[row.integer(6)];
      work.kernel = described.empty() ? call.kernel : described;
      if (rocprof::is_copy_operation(type)) {
        execution_.add_copy({work, type, work.agent, work.agent, call.bytes});
      } else if (type.starts_with("Kernel") || type == "Task") {
        execution_.add_launch(work);
      } else if (type.find("Marker") == type.npos && type.find("Barrier") == type.npos) {
        execution_.lose({"events-skipped"_id, "Operations of an unknown type were left out.", 1});
      }
    }
    return execution_.finish();
  }

 private:
  support::sqlite::Statement select(std::string_view table, std::string_view columns,
                                    std::string_view order = "") {
    return database_.prepare(database_.has_table(table)
                                 ? fmt::format("SELECT {} FROM {} {}", columns, table, order)
                                 : "SELECT NULL WHERE 0");
  }

  void read_calls() {
    std::unordered_map<std::int64_t, std::string> arguments;  // later versions keep them apart
    for (auto row = select("rocpd_ustring", "id, string"); row.step();)
      arguments[row.integer(0)] = row.text(1);
    auto& labels = database_.has_table("rocpd_ustring") ? arguments : texts_;
    for (auto row = select("rocpd_api", "id, pid, tid, start, \"end\", apiName_id, args_id");
         row.step();) {
      const amd::Event event{
          {row.integer(3), row.integer(4)}, row.integer(1), row.integer(2), 0, row.integer(0)};
      const std::string& function = texts_[row.integer(5)];
      if (function == "UserMarker") {
        execution_.add_host_event("marker", labels[row.integer(6)], event);
        continue;
      }
      execution_.add_call(function, event);
      calls_[row.integer(0)] = {.dispatch = {event},
                                .grid_counts_items = function == "hipExtModuleLaunchKernel" ||
                                                     function == "hipHccModuleLaunchKernel"};
    }
    for (auto row = select("rocpd_copyapi", "api_ptr_id, size"); row.step();) {
      if (row.integer(1) > 0) calls_[row.integer(0)].bytes = row.integer(1);
    }
    for (auto row = select(
             "rocpd_kernelapi",
             "api_ptr_id, kernelName_id, gridX, gridY, gridZ, workgroupX, workgroupY, workgroupZ");
         row.step();) {
      Call& call = calls_[row.integer(0)];
      call.kernel = texts_[row.integer(1)];
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t items = std::clamp<std::int64_t>(row.integer(5 + axis), 0, 1 << 20);
        call.dispatch.workgroup[axis] = items;
        call.dispatch.grid_items[axis] =
            std::clamp<std::int64_t>(row.integer(2 + axis), 0, UINT32_MAX) *
            (call.grid_counts_items ? 1 : items);
      }
    }
  }

  Database database_;
  amd::Execution execution_;
  std::unordered_map<std::int64_t, std::string> texts_;
  std::unordered_map<std::int64_t, Call> calls_;
};

bool recognises(const InputFile& file) {
  return file.is_database() && file.head.find("rocpd_op") != std::string::npos &&
         file.head.find("opType_id") != std::string::npos;
}

std::vector<Part> read_file(const InputFile& file, const CounterFilter& /*wants_counter*/) {
  std::vector<Part> parts;
  parts.push_back(Reader(file.path).read());
  if (parts.front().profile.devices.empty())
    throw NothingMeasured(
        file.path, "the database holds no kernel or copy. Let the traced program exit normally.");
  return parts;
}

std::vector<Part> read(const Request& request) { return read_each_file(request, read_file); }

}  // namespace

extern const Format format{"rocmProfileData databases", recognises, read};

}  // namespace memroof::import::rpd
