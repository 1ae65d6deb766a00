#include "report/watch/figures.hpp"

#include <fmt/chrono.h>

namespace memroof::report::watch {
namespace {

using Labels = std::map<std::string, std::string>;

const char* source_word(monitor::Source source) {
  constexpr std::array words{"none", "gpm", "pm", "sysfs"};
  return words.at(static_cast<std::size_t>(source));
}

// A name is any bytes, and one label that is not UTF-8 makes Prometheus refuse the whole scrape.
std::string percent_encoded(std::string_view text, std::string_view also) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const auto letter = static_cast<char>(byte);
    const bool plain = byte >= ' ' && byte <= '~' && also.find(letter) == std::string_view::npos;
    encoded += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string process_field(const monitor::Process& process) {
  return fmt::format("{}:{}:{}", process.pid, percent_encoded(process.name, "% ,:=\"\\"),
                     process.estimated_share_pct
                         ? fmt::format("{:.1f}", *process.estimated_share_pct)
                         : "unknown");
}

class GaugeList {
 public:
  void add_gpu(const monitor::Reading& reading) {
    const auto& [gpu, traffic, processes] = reading;
    gpu_labels_ = {{"gpu", std::to_string(gpu.index)}};
    add("gpu_info", "Always 1: names the GPU and the source of its figures.", 1,
        {{"name", percent_encoded(gpu.name, "%")},
         {"id", gpu.id},
         {"source", source_word(gpu.source)}});
    add("hbm_bytes_per_second", "HBM reads and writes of the whole GPU.", traffic.hbm_bytes_per_s);
    add("hbm_peak_bytes_per_second", "The theoretical peak of HBM.", gpu.hbm_peak_bytes_per_s);
    add("hbm_bandwidth_ratio", "HBM traffic over its theoretical peak.",
        ratio(traffic.hbm_pct_of_peak));
    add("memory_busy_ratio", "The memory load that AMD's firmware reports. It is not bandwidth.",
        ratio(traffic.memory_busy_pct));
    add("pcie_peak_bytes_per_second", "The peak of PCIe in one direction, before overhead.",
        gpu.pcie_peak_bytes_per_s);
    if (traffic.pcie) add_pcie(*traffic.pcie);
    for (const auto& process : processes) add_process(process, traffic);
  }

  std::vector<Gauge> take() { return std::move(gauges_); }

 private:
  static std::optional<double> ratio(std::optional<double> pct) {
    return pct ? std::optional(*pct / 100) : std::nullopt;
  }

  void add(const char* name, const char* help, std::optional<double> value, Labels labels = {}) {
    labels.insert(gpu_labels_.begin(), gpu_labels_.end());
    if (value) gauges_.push_back({std::string("memroof_") + name, help, labels, *value});
  }

  void add_pcie(const monitor::PcieTraffic& pcie) {
    const char* name = pcie.upper_bound ? "pcie_at_most_bytes_per_second" : "pcie_bytes_per_second";
    const char* help = pcie.upper_bound ? "PCIe packets to or from the GPU, times the largest size."
                                        : "PCIe traffic to or from the GPU.";
    add(name, help, pcie.in_bytes_per_s, {{"direction", "in"}});
    add(name, help, pcie.out_bytes_per_s, {{"direction", "out"}});
  }

  // Command lines can hold secrets, so only the name is served.
  void add_process(const monitor::Process& process, const monitor::Traffic& traffic) {
    const Labels labels{{"pid", std::to_string(process.pid)},
                        {"process", percent_encoded(process.name, "%")}};
    const auto share = ratio(process.estimated_share_pct);
    add("process_estimated_share_ratio", "An estimate of the process's part of the GPU's traffic.",
        share, labels);
    if (share && traffic.hbm_bytes_per_s) {
      add("process_estimated_hbm_bytes_per_second", "An estimate of the process's HBM traffic.",
          *share * *traffic.hbm_bytes_per_s, labels);
    }
    add("process_memory_bytes", "The GPU memory that the process holds.", process.memory_bytes,
        labels);
  }

  Labels gpu_labels_;
  std::vector<Gauge> gauges_;
};

}  // namespace

std::string figures_line(const monitor::Reading& reading,
                         std::chrono::system_clock::time_point time) {
  const auto& [gpu, traffic, processes] = reading;
  const auto since_epoch = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch());
  std::string line = fmt::format("time={:%FT%T}.{:03}Z gpu={} source={}",
                                 fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                                 since_epoch.count() % 1000, gpu.index, source_word(gpu.source));
  const auto add = [&](std::string_view key, std::optional<double> value, double unit, int places) {
    if (value) line += fmt::format(" {}={:.{}f}", key, *value / unit, places);
  };
  add("hbm_pct_of_peak", traffic.hbm_pct_of_peak, 1, 1);
  add("hbm_gb_per_s", traffic.hbm_bytes_per_s, 1e9, 1);
  add("memory_busy_pct", traffic.memory_busy_pct, 1, 0);
  if (const auto& pcie = traffic.pcie) {
    const char* bound = pcie->upper_bound ? "at_most_" : "";
    add(fmt::format("pcie_in_{}gb_per_s", bound), pcie->in_bytes_per_s, 1e9, 2);
    add(fmt::format("pcie_out_{}gb_per_s", bound), pcie->out_bytes_per_s, 1e9, 2);
  }
  for (const auto& process : processes) {
    line +=
        (&process == &processes.front() ? " estimated_share_pct=" : ",") + process_field(process);
  }
  return line + "\n";
}

std::vector<Gauge> gauges_of(std::span<const monitor::Reading> readings) {
  GaugeList list;
  for (const auto& reading : readings) list.add_gpu(reading);
  return list.take();
}

std::vector<std::string> missing_figures(const monitor::Reading& reading) {
  std::vector<std::string> sentences;
  const auto add = [&](const char* figure, const std::string& why) {
    if (why.empty()) return;
    sentences.push_back(fmt::format("GPU {} has no {} figure: {}{}", reading.gpu.index, figure, why,
                                    why.ends_with('.') ? "" : "."));
  };
  add("memory", reading.traffic.memory_unknown);
  add("PCIe", reading.traffic.pcie_unknown);
  return sentences;
}

}  // namespace memroof::report::watch
