#include <fmt/format.h>

#include "report/model/sim_report.hpp"

namespace memroof::report {

void write_trace(std::ostream& out, const model::AccessPattern& pattern, TraceFormat format,
                 double cycles_between) {
  if (format == TraceFormat::plain) out << "cycle,operation,address,bytes\n";
  for (std::uint64_t index = 0; index < pattern.requests() && out; ++index) {
    const auto [address, write] = pattern.request(index);
    const auto cycle = static_cast<std::uint64_t>(static_cast<double>(index) * cycles_between);
    if (format == TraceFormat::plain) {
      out << fmt::format("{},{},{},{}\n", cycle, write ? "write" : "read", address,
                         pattern.request_bytes);
    } else if (format == TraceFormat::dramsim3) {
      out << fmt::format("0x{:X} {} {}\n", address, write ? "WRITE" : "READ", cycle);
    } else {
      out << fmt::format("{} 0x{:X}\n", write ? "ST" : "LD", address);
    }
  }
}

}  // namespace memroof::report
