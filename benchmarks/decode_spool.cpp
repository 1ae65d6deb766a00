// Writes the spool folder that `memroof record` would leave of a made-up language model decoding on
// an H200, and prints the true figures as JSON. decode_scale.py runs it.
//   decode_spool FOLDER LAUNCHES graph|eager RANK
//
// A step is 362 launches and a copy, with three samples of 20 us to a launch. It is one graph
// launch, or in eager mode a range with one for each layer, an API call for each launch, and a
// batch size that changes the shapes. Durations and counts are noisy, traffic ramps, the sampler's
// clock wanders, and now and then samples are lost.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <random>
#include <stdexcept>

#include "spool/folder.hpp"
#include "spool/writer.hpp"

namespace {

namespace spool = memroof::spool;

constexpr std::int64_t origin_ns = 1'798'219'719'698'370'855;
constexpr int layers = 40;
constexpr int gpus_per_host = 8;

struct Job {
  const char* name;
  double us;
  double read_mb;
  double write_mb;
};
constexpr auto layer_jobs = std::to_array<Job>({{"rms_norm", 3.6, 0.3, 0},
                                                {"qkv_gemm", 42, 151, 0.5},
                                                {"rope", 2.5, 0, 0},
                                                {"attention", 60, 180, 2},
                                                {"output_gemm", 34, 118, 0.3},
                                                {"rms_norm", 3.6, 0.3, 0},
                                                {"gate_up_gemm", 250, 940, 4},
                                                {"silu", 4, 0, 0},
                                                {"down_gemm", 126, 470, 20}});
constexpr auto head_jobs = std::to_array<Job>({{"logits_gemm", 260, 1050, 8}, {"argmax", 8, 8, 0}});

class SpoolFile : public spool::Buffer {
 public:
  explicit SpoolFile(const std::filesystem::path& path) : file_(path) {}

  void write_if_over(std::size_t bytes) {
    if (size_bytes() > bytes && !file_.append(take())) throw std::runtime_error("the disk is full");
  }
  void finish() {
    add(spool::End{});
    write_if_over(0);
  }

 private:
  spool::File file_;
};

class Chance {
 public:
  explicit Chance(unsigned seed) : random_(seed + 1) {}

  // From 0 to 1.
  double share() { return static_cast<double>(random_()) / std::minstd_rand::max(); }
  double near_one(double spread) { return 1 + spread * (2 * share() - 1); }

 private:
  std::minstd_rand random_;
};

// Counts traffic, which must come in order of time, into samples.
class Sampler {
 public:
  Sampler(const std::filesystem::path& path, unsigned seed) : file_(path), chance_(seed) {
    file_.add(spool::CounterNames{},
              spool::texts({"dram__bytes_read.sum", "dram__bytes_write.sum"}));
  }

  void count(std::int64_t from_ns, std::int64_t to_ns, std::array<double, 2> bytes) {
    const auto shift_ns = std::llround(4000 + 2000 * std::sin(static_cast<double>(from_ns) / 3e10));
    from_ns += shift_ns;
    to_ns += shift_ns;
    while (end_ns_ <= from_ns) close_sample();
    for (;; close_sample()) {
      const auto inside_ns = std::min(to_ns, end_ns_) - std::max(from_ns, start_ns_);
      for (std::size_t way = 0; way < 2; ++way) {
        bytes_[way] +=
            bytes[way] * static_cast<double>(inside_ns) / static_cast<double>(to_ns - from_ns);
      }
      if (to_ns <= end_ns_) return;
    }
  }

  // Returns how many samples the file holds.
  std::int64_t finish() {
    for (int idle = 0; idle < 50; ++idle) close_sample();
    file_.finish();
    return kept_;
  }

 private:
  void close_sample() {
    const bool lost = ++taken_ % 500'000 >= 499'900;
    for (double& bytes : bytes_)
      bytes = 256 * std::floor(bytes * chance_.near_one(0.03) / 256 + 2 * chance_.share());
    if (!lost) {
      file_.add(spool::Sample{origin_ns + start_ns_, origin_ns + end_ns_}, spool::numbers(bytes_));
      file_.write_if_over(1 << 20);
      ++kept_;
    }
    start_ns_ = end_ns_;
    end_ns_ += 19'968 + 32 * std::llround(2 * chance_.share());
    bytes_ = {};
  }

  SpoolFile file_;
  Chance chance_;
  std::int64_t start_ns_ = -1'000'000;
  std::int64_t end_ns_ = start_ns_ + 20'000;
  std::array<double, 2> bytes_{};
  std::int64_t taken_ = 0;
  std::int64_t kept_ = 0;
};

class Decoder {
 public:
  Decoder(const std::filesystem::path& folder, bool graph, unsigned rank, const std::string& host)
      : trace_(folder / "process-1.spool"),
        sampler_(folder / "samples-0.spool", 2 * rank),
        chance_(2 * rank + 1),
        graph_(graph) {
    trace_.add(spool::Process{1000 + rank}, "decode");
    trace_.add(spool::Placement{rank}, host);
  }

  [[nodiscard]] std::int64_t launches() const { return launches_; }

  void step() {
    host_ns_ = now_ns_ - 10'000;
    ++correlation_;
    batch_ = graph_ ? 64 : 1 + static_cast<std::uint32_t>(63.9 * chance_.share());
    // The cache of keys and values grows threefold over a request, under one launch shape.
    const double context = 0.5 + static_cast<double>(steps_++ % 100) / 99;
    const auto step_range = start_range("decode");
    for (int layer = 0; layer < layers; ++layer) {
      const auto layer_range = start_range("layer");
      for (const Job& job : layer_jobs)
        launch(job, job.name == std::string_view("attention") ? context : 1);
      end_range(layer_range);
    }
    for (const Job& job : head_jobs) launch(job, 1);
    end_range(step_range);
    copy_tokens();
    trace_.write_if_over(1 << 20);
  }

  void finish_and_print_truth() {
    trace_.finish();
    std::vector<std::string> kernels;
    kernels.reserve(truth_.size());
    for (const auto& [name, sum] : truth_) {
      kernels.push_back(fmt::format(
          R"("{}": {{"calls": {}, "time_ns": {}, "read_bytes": {}, "write_bytes": {}}})", name,
          sum.calls, sum.time_ns, sum.bytes[0], sum.bytes[1]));
    }
    fmt::print(R"({{"samples": {}, "steps": {}, "kernels": {{{}}}}})", sampler_.finish(), steps_,
               fmt::join(kernels, ", "));
  }

 private:
  struct Sum {
    std::int64_t calls = 0;
    std::int64_t time_ns = 0;
    std::array<double, 2> bytes{};
  };

  void call(std::string_view name) {
    trace_.add(spool::ApiCall{origin_ns + host_ns_, origin_ns + host_ns_ + 4000, trace_.name(name),
                              1, ++correlation_});
    host_ns_ += 9000;
  }
  std::uint64_t start_range(std::string_view name) {
    if (!graph_)
      trace_.add(spool::RangeStart{origin_ns + host_ns_++, ++ranges_, trace_.name(name), 1});
    return ranges_;
  }
  void end_range(std::uint64_t id) {
    if (!graph_) trace_.add(spool::RangeEnd{origin_ns + host_ns_++, id});
  }

  void launch(const Job& job, double size) {
    if (!graph_) call("cudaLaunchKernel");
    const std::int64_t time_ns = std::llround(1e3 * job.us * size * chance_.near_one(0.03));
    trace_.add(spool::Kernel{.start_ns = origin_ns + now_ns_,
                             .end_ns = origin_ns + now_ns_ + time_ns,
                             .stream = 7,
                             .graph = graph_ ? 1U : 0U,
                             .correlation = correlation_,
                             .name = trace_.name(job.name),
                             .grid = {132, batch_, 1},
                             .block = {256, 1, 1},
                             .registers = 64});
    const std::array bytes{1e6 * job.read_mb * size, 1e6 * job.write_mb * size};
    sampler_.count(now_ns_ + std::min<std::int64_t>(1000, time_ns / 4),
                   now_ns_ + time_ns - std::min<std::int64_t>(2500, time_ns / 4), bytes);
    Sum& sum = truth_[job.name];
    sum = {
        sum.calls + 1, sum.time_ns + time_ns, {sum.bytes[0] + bytes[0], sum.bytes[1] + bytes[1]}};
    now_ns_ += time_ns + std::llround(1000 * chance_.near_one(0.5));
    ++launches_;
  }

  void copy_tokens() {
    call("cudaMemcpyAsync");
    trace_.add(spool::Transfer{.start_ns = origin_ns + now_ns_,
                               .end_ns = origin_ns + now_ns_ + 2200,
                               .stream = 7,
                               .correlation = correlation_,
                               .bytes = 512,
                               .movement = spool::Movement::d2h,
                               .source = spool::Memory::device,
                               .destination = spool::Memory::pinned});
    now_ns_ += std::llround(150e3 * chance_.near_one(0.5));
  }

  SpoolFile trace_;
  Sampler sampler_;
  Chance chance_;
  bool graph_;
  std::int64_t now_ns_ = 0;
  std::int64_t host_ns_ = 0;
  std::uint32_t correlation_ = 0;
  std::uint32_t batch_ = 0;
  std::uint64_t ranges_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t launches_ = 0;
  std::map<std::string_view, Sum> truth_;
};

void write_run_file(const std::filesystem::path& folder, unsigned rank, const std::string& host) {
  SpoolFile run(folder / spool::run_file);
  run.add(spool::Setting{}, spool::texts({spool::setting::host, host}));
  run.add(spool::Setting{}, spool::texts({spool::setting::command, "decode"}));
  run.add(spool::Setting{}, spool::texts({spool::setting::exit_status, "0"}));
  run.add(spool::Device{.compute_capability = 90},
          spool::texts({fmt::format("GPU-made-up-{}", rank), "NVIDIA H200"}));
  run.finish();
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark may end with the exception's message
int main(int count, char** arguments) {
  if (count != 5) {
    fmt::print(stderr, "usage: decode_spool FOLDER LAUNCHES graph|eager RANK\n");
    return 2;
  }
  const std::filesystem::path folder = arguments[1];
  const std::int64_t launches = std::stoll(arguments[2]);
  const auto rank = static_cast<unsigned>(std::stoul(arguments[4]));
  const std::string host = fmt::format("node-{}", rank / gpus_per_host);
  std::filesystem::create_directories(folder);
  write_run_file(folder, rank, host);
  Decoder decoder(folder, arguments[3] == std::string_view("graph"), rank, host);
  while (decoder.launches() < launches) decoder.step();
  decoder.finish_and_print_truth();
}
