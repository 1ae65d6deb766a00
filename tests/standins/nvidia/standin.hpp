#pragma once

// The stand-in is set up through the environment:
//   STANDIN_RECORDING  a folder in the CSV exchange layout, whose samples and work it replays
//   STANDIN_REFUSAL    a CUptiResult that every request for counters gets
//   STANDIN_GPUS       how many GPUs there are (1)
//   STANDIN_CUDA       the driver's major version of CUDA (13)
//   STANDIN_VERSION    CUPTI's version (130001)
//   STANDIN_SHARES     1 to sample shares of DRAM's peak and not its bytes, as before CUPTI 12.9
//   STANDIN_WSL        1 for the clock that CUPTI has under WSL
//   STANDIN_DROPPED    how many records CUPTI says, once, that it dropped
//   STANDIN_DECODE_LOG a file that grows whenever samples are decoded
//   STANDIN_BUSY       1 to crash on a first subscription that comes after tracing has started
//   STANDIN_INCOMPLETE 1 for an incomplete record at the end of each buffer

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace memroof::standin {

using Row = std::vector<std::string>;

// The rows of a file of the recording, header first.
std::vector<Row> recorded_rows(const std::string& file_name);

int setting(const char* variable, int otherwise);

// Gives the tracer a row of activity.csv as CUPTI's records.
void trace_row(const Row& row);

void copy_batch(std::uint64_t copies, std::uint64_t bytes);
void copy_to_peer(std::uint64_t bytes);

// A launch through the driver: callbacks, and the records of the kernel and its call if enabled.
// The kernel's one argument says how many times each block does its work.
void launch(const std::string& name, unsigned blocks, int device, unsigned rounds = 1);

// Builds a graph of a captured child and a kernel, and launches it. It says the name of each kernel
// before it adds that node.
void launch_graph(int times, const std::function<void(const char*)>& before_node);

// Does `wait` inside cuStreamSynchronize.
void wait_in_call(const std::function<void()>& wait);

bool traces_paging();

void allocate_managed(bool is_freed);

// If CUPTI did not see the last managed allocation, it traces no paging.
void note_managed_allocation();

// cuProfilerStart or cuProfilerStop.
void call_profiler(bool start);

// A kernel of 100 us that faults for 90, while these bytes of managed memory come from the host.
void launch_paging(const std::string& name, std::uint64_t bytes);

void raise_under_lock(int signal);

// The next flush hands this buffer, empty, to whoever has the callbacks then.
void hold_buffer(std::uint8_t* buffer);

// What the range profiler sees: each block of a kernel reads this much, and takes a microsecond.
inline constexpr double bytes_read_per_block = 1e6;
void count_launch(unsigned blocks);

}  // namespace memroof::standin
