#pragma once

// Who ran the work, and on what.

#include <map>

#include "profile/table.hpp"

namespace memroof::profile {

struct Run {
  std::string uuid;
  std::string source;
  std::string host;
  std::string command;
  std::uint32_t pass = 0;
  std::int64_t clock_origin_ns = 0;
  bool has_timeline = true;
  std::optional<int> exit_status;
  std::map<std::string, std::string> settings;

  [[nodiscard]] bool measures_footprints() const {
    const auto mode = settings.find("mode");
    return mode != settings.end() && mode->second == "footprint";
  }

  static constexpr Table table{
      .name = "runs",
      .row_name = "run",
      .meaning = "A recording or an imported result. A merged profile has several.",
      .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"uuid"}, row.uuid);
    visit({"source", "The tool: `memroof`, `ncu`, `rocprofv3` and so on"}, row.source);
    visit({"host"}, row.host);
    visit({"command"}, row.command);
    visit({"pass", "Which rerun of the same program this is"}, row.pass);
    visit({"clock_origin_ns", "The time that reports give as 0"}, row.clock_origin_ns);
    visit({"has_timeline",
           "0 where launches were profiled one at a time, or only their durations are known. The "
           "time between them then means nothing"},
          row.has_timeline);
    visit({"exit_status"}, row.exit_status);
    visit(
        {.name = "settings", .meaning = "Such as `mode` and `cache_policy`", .key_name = "setting"},
        row.settings);
  }
};

struct Device {
  IdOf<Run> run;
  std::string vendor;
  std::string name;
  std::string arch;
  std::string uuid;
  std::int64_t ordinal = 0;
  std::map<std::string, double> properties;
  std::string ceilings;

  static constexpr Table table{
      .name = "devices", .row_name = "device", .meaning = "A GPU.", .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"run"}, row.run);
    visit({"vendor", "`nvidia` or `amd`"}, row.vendor);
    visit({"name", "Such as `NVIDIA H200`"}, row.name);
    visit({"arch", "Such as `sm_90` or `gfx942`"}, row.arch);
    visit({"uuid"}, row.uuid);
    visit({"ordinal", "The source's own number for it"}, row.ordinal);
    visit({.name = "properties",
           .meaning = "What the driver or the file reports, unchecked. The keys are in "
                      "`src/devices/properties.hpp`",
           .key_name = "property"},
          row.properties);
    visit({"ceilings", "The text of a ceilings file"}, row.ceilings);
  }
};

struct Process {
  IdOf<Run> run;
  std::optional<std::int64_t> pid;
  std::optional<std::int64_t> rank;
  std::string command;

  static constexpr Table table{.name = "processes",
                               .row_name = "process",
                               .meaning = "A process that gave a GPU work.",
                               .core = true};
  static void columns(auto& row, auto&& visit) {
    visit({"run"}, row.run);
    visit({"pid"}, row.pid);
    visit({"rank"}, row.rank);
    visit({"command"}, row.command);
  }
};

}  // namespace memroof::profile
