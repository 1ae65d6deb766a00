#pragma once

// A recording in progress is a folder of spool files:
//   run.spool             the launcher's settings, devices and notes
//   samples-<gpu>.spool   one device's samples
//   process-<id>.spool    one traced process
// Where only windows of a run are recorded, each has such a folder, and injected code is given a
// control folder instead. That holds a run file and, while a window is open, the window file.

namespace memroof::spool {

inline constexpr const char* extension = ".spool";
inline constexpr const char* run_file = "run.spool";
inline constexpr const char* folder_variable = "MEMROOF_SPOOL";  // tells injected code the folder
// Holds the path of the open window's folder. The launcher keeps it locked, so that its death too
// closes the window.
inline constexpr const char* window_file = "window";

// The keys of the settings in the run file.
namespace setting {
inline constexpr const char* run_uuid = "run_uuid";
inline constexpr const char* host = "host";
inline constexpr const char* command = "command";
inline constexpr const char* keep_arguments = "keep_arguments";  // present if commands are whole
inline constexpr const char* exit_status = "exit_status";
inline constexpr const char* mode = "mode";
inline constexpr const char* cupti = "cupti";  // the library's path
inline constexpr const char* interval_ns = "interval_ns";
inline constexpr const char* cache_policy = "cache_policy";
inline constexpr const char* api_calls = "api_calls";  // present if launch calls are always traced
inline constexpr const char* no_sites = "no_sites";    // present if sites are not to be learned

inline constexpr const char* windowed = "windowed";  // present in a control folder
// Present there if cudaProfilerStart and cudaProfilerStop open and close the windows.
inline constexpr const char* profiler_windows = "profiler_windows";
inline constexpr const char* window_closed_by = "window_closed_by";

// Which launches exact mode counts, and with which counters (the key ends in "sm_90" or the like).
inline constexpr const char* exact_kernel = "exact_kernel";
inline constexpr const char* exact_range = "exact_range";
inline constexpr const char* exact_skip = "exact_skip";
inline constexpr const char* exact_count = "exact_count";
inline constexpr const char* exact_counters_for = "exact_counters_";
inline constexpr const char* exact_passes = "exact_passes";  // written by the counting process

// Footprint mode takes those choices too. The first two are paths.
inline constexpr const char* sanitizer = "sanitizer";
inline constexpr const char* footprint_patch = "footprint_patch";
inline constexpr const char* until_measured = "until_measured";  // present if it ends the program
}  // namespace setting

}  // namespace memroof::spool
