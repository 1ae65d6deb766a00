#include "cli/help/examples.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace memroof::cli::help {
namespace {

// tests/help/examples_test.py wants one for every command, and checks each.
constexpr auto all_examples = std::to_array<Example>({
    {"memroof", "Record a program, and print its report",
     "memroof record -o run.memroof -- python decode.py 300 graph"},
    {"memroof", "Make a page of it", "memroof analyze run.memroof -o report.html"},
    {"memroof", "See a command's options and examples", "memroof record --help"},
    {"memroof record", "Traffic of each kernel, at full speed",
     "memroof record -- python decode.py 300 graph"},
    {"memroof record", "Every counter for a few launches of one kernel",
     "memroof record --mode exact --kernel laplacian -o stencil.memroof -- ./solver"},
    {"memroof record", "Five seconds of a server that runs on",
     "memroof record --delay 60 --duration 5 -- ./server"},
    {"memroof record", "A profile for each rank",
     "mpirun -n 4 memroof record -o 'run-%h-%r.memroof' -- ./solver"},
    {"memroof analyze", "The verdict, the kernels and the findings", "memroof analyze run.memroof"},
    {"memroof analyze", "One page that works offline",
     "memroof analyze run.memroof -o report.html"},
    {"memroof analyze", "The roofline and memory chart of some kernels",
     "memroof analyze run.memroof --kernel 'gemm|nvjet'"},
    {"memroof analyze", "Nsight Compute's counts against the bytes that a kernel needs",
     "memroof analyze ncu.csv --needs needs.toml"},
    {"memroof analyze", "All ranks together, for a script",
     "memroof analyze run-*.memroof --format json"},
    {"memroof diff", "What changed, and why", "memroof diff before.memroof after.memroof"},
    {"memroof diff", "In CI: exit with 1 if the job is 5% slower",
     "memroof diff before.memroof after.memroof --fail-if-slower 5 -o diff.md"},
    {"memroof diff", "Compare a kernel that was renamed",
     "memroof diff before.csv after.csv --pair laplacian_v1=laplacian_v2"},
    {"memroof export", "A timeline for Perfetto",
     "memroof export run.memroof --format perfetto -o run.json"},
    {"memroof export", "Tables of the raw records",
     "memroof export run.memroof --format csv -o run-csv"},
    {"memroof export", "Stacks for a flame graph of HBM bytes",
     "memroof export run.memroof --format folded -o run.folded"},
    {"memroof export", "Join the ranks' profiles into one",
     "memroof export run-*.memroof --format profile -o joined.memroof"},
    {"memroof watch", "A live view", "memroof watch"},
    {"memroof watch", "A log of ten seconds",
     "memroof watch --interval 200ms --count 50 > bandwidth.log"},
    {"memroof watch", "Serve the figures to Prometheus", "memroof watch --quiet --prometheus 9835"},
    {"memroof doctor", "Check a new machine", "memroof doctor"},
    {"memroof bench", "Measure an idle GPU once", "memroof bench"},
    {"memroof bench", "Keep the figures for another machine or a simulator",
     "memroof bench -o gpu.json"},
    {"memroof bench", "A page with the sweeps and curves", "memroof bench -o gpu.html"},
    {"memroof bench ceilings", "The second GPU, through OpenCL",
     "memroof bench ceilings --backend opencl --gpu 1"},
    {"memroof bench latency", "The curves, for a script", "memroof bench latency --format json"},
    {"memroof bench transfers", "With less memory", "memroof bench transfers --buffer 256MiB"},
    {"memroof bench laplacian", "Every rung on a cube", "memroof bench laplacian --size 1024"},
    {"memroof bench laplacian", "What splitting a wide grid gains",
     "memroof bench laplacian --size 1536,1536,113 --rung plain,subdomains --subdomains 4"},
    {"memroof bench gemm", "The best tile for one shape",
     "memroof bench gemm --m 32 --n 8192 --k 8192"},
    {"memroof bench gemm", "One tile",
     "memroof bench gemm --m 32 --n 8192 --k 8192 --tile 32,128,128 --stages 4 --split-k 2"},
    {"memroof bench known-traffic", "Hold the recorder against arithmetic",
     "memroof record -o known.memroof -- memroof bench known-traffic"},
    {"memroof model", "A stencil", "memroof model stencil --size 1024 --device mi250x"},
    {"memroof model", "A matrix product",
     "memroof model gemm --m 32 --n 8192 --k 8192 --device h100"},
    {"memroof model stencil", "From a datasheet",
     "memroof model stencil --size 1024 --type f64 --device mi250x"},
    {"memroof model stencil", "A split grid, on a GPU that you measured",
     "memroof model stencil --size 1536,1536,113 --split 4 --ceilings gpu.json"},
    {"memroof model gemm", "Rank the tiles",
     "memroof model gemm --m 32 --n 65536 --k 8192 --device mi355x"},
    {"memroof model gemm", "One tile, on a GPU that you measured",
     "memroof model gemm --m 32 --n 8192 --k 8192 --tile 32,256,64 --stages 2 --ceilings gpu.json"},
    {"memroof sim", "Two runs of DRAMsim3 against a measured GPU",
     "memroof sim light.txt full.txt --config HBM2_8Gb_x128.ini --against gpu.json"},
    {"memroof sim", "Both sets of curves on one page",
     "memroof sim stats.txt --against gpu.json -o sim.html"},
    {"memroof sim trace", "A light load of reads for DRAMsim3",
     "memroof sim trace read --format dramsim3 --gap 20 -o light.trace"},
    {"memroof sim trace", "A pointer chase, for idle latency",
     "memroof sim trace chase --format ramulator -o chase.trace"},
    {"memroof explain", "List the metrics", "memroof explain"},
    {"memroof explain", "One formula on one chip",
     "memroof explain hbm_read_bytes --device mi300x"},
    {"memroof explain", "A warning or a finding", "memroof explain samples-lost"},
    {"memroof completion", "For this session of bash", "source <(memroof completion bash)"},
    {"memroof completion", "For every session of fish",
     "memroof completion fish > ~/.config/fish/completions/memroof.fish"},
    {"memroof manual", "Read it without installing it", "memroof manual | man -l -"},
});

}  // namespace

std::vector<Example> examples_of(std::string_view command) {
  std::vector<Example> examples;
  std::ranges::copy_if(all_examples, std::back_inserter(examples),
                       [&](const Example& example) { return example.command == command; });
  return examples;
}

}  // namespace memroof::cli::help
