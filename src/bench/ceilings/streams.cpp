#include "bench/ceilings/streams.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "bench/ceilings/measure.hpp"
#include "bench/product_check.hpp"

namespace memroof::bench::ceilings {
namespace {

constexpr std::size_t smallest_launch_bytes = 1 << 20;
constexpr std::size_t stream_window_bytes = 4096;
constexpr std::size_t known_calls = 24;

std::size_t array_bytes_for(const Mix& mix, std::size_t launch_bytes) {
  return launch_bytes / (mix.reads + mix.writes) / stream_granule_bytes * stream_granule_bytes;
}

}  // namespace

Streams::Streams(Rig& rig, std::size_t buffer_bytes)
    : rig_(rig),
      values_(random_values(Element::f32, 1)),
      input_(rig.filled(buffer_bytes, values_)),
      output_(rig.filled(buffer_bytes, poison)) {}

std::vector<StreamShape> Streams::shapes() const {
  std::vector<StreamShape> usable(stream_shapes.begin(), stream_shapes.end());
  std::erase_if(usable, [&](StreamShape s) {
    return s.threads > rig_.info().max_block_threads ||
           (s.half_occupancy && rig_.info().backend != "cuda");
  });
  return usable;
}

StreamJob Streams::job(const Mix& mix, StreamShape shape, std::size_t bytes,
                       std::size_t turn) const {
  const std::size_t array_bytes = array_bytes_for(mix, bytes);
  const auto arrays = [&](const Memory& buffer, int count) {
    return buffer.part(turn * count * array_bytes, count * array_bytes);
  };
  return {mix,
          shape,
          array_bytes,
          arrays(input_, mix.reads),
          arrays(output_, mix.writes),
          rig_.checksum_cell()};
}

devices::RateAtSize Streams::measure(const Mix& mix, std::size_t bytes) {
  const std::size_t walk_bytes =
      std::min(input_.bytes, std::max<std::size_t>(8 * rig_.info().cache_bytes, 1 << 30));
  const std::size_t turns = std::max<std::size_t>(1, walk_bytes / bytes);
  const auto walk = [&](StreamShape shape) {
    return [&, shape] {
      for (std::size_t turn = 0; turn < turns; ++turn) {
        rig_.device().launch(job(mix, shape, bytes, turn));
      }
    };
  };

  StreamShape best{};
  double best_seconds = std::numeric_limits<double>::infinity();
  for (const StreamShape shape : shapes()) {
    if (const double seconds = rig_.trial_seconds(walk(shape)); seconds < best_seconds) {
      best = shape;
      best_seconds = seconds;
    }
  }
  verify(job(mix, best, bytes, turns - 1));
  const auto moved = static_cast<double>(array_bytes_for(mix, bytes) * (mix.reads + mix.writes));
  return {moved, rig_.rate(moved * static_cast<double>(turns), walk(best))};
}

void Streams::verify(StreamJob job) {
  if (job.mix.writes == 0) {
    job.report_checksum = true;
    const std::uint32_t sum = rig_.checksum([&](const Memory&) { rig_.device().launch(job); });
    rig_.verify(sum == checksum_of(values_, job.input.offset, job.input.bytes), job.mix.kernel);
    return;
  }
  rig_.device().fill(job.output, poison);
  rig_.device().launch(job);
  for (const std::size_t window : spread_over(job.output.bytes / stream_window_bytes, 24)) {
    verify_window(job, window * stream_window_bytes);
  }
}

void Streams::verify_window(const StreamJob& job, std::size_t first_byte) {
  const auto window = rig_.fetch(job.output.part(first_byte, stream_window_bytes));
  for (std::size_t byte = 0; byte < stream_window_bytes; byte += 4) {
    const std::size_t stride = job.mix.interleaved() ? stream_granule_bytes : job.array_bytes;
    const std::size_t turn = (first_byte + byte) / stride / job.mix.writes;
    const std::size_t place = (first_byte + byte) % stride;
    const auto input = [&](int array) {
      const std::size_t index =
          (job.input.offset + (turn * job.mix.reads + array) * stride + place) / 4;
      return static_cast<float>(value_at(values_, Element::f32, index));
    };
    std::uint32_t expected = written_word(place / 16, static_cast<int>(place / 4 % 4));
    if (job.mix.reads > 0) {
      float sum = input(0);
      for (int array = 1; array < job.mix.reads; ++array) {
        sum = std::fma(stream_scale, input(array), sum);
      }
      std::memcpy(&expected, &sum, 4);
    }
    rig_.verify(std::memcmp(&expected, &window[byte], 4) == 0, job.mix.kernel);
  }
}

void measure_hbm(Rig& rig, std::size_t buffer_bytes, devices::Ceilings& ceilings) {
  if (!outgrows_caches(rig.info(), buffer_bytes)) {
    ceilings.unknown["hbm_mixes"] = too_small_for_hbm(rig.info());
    return;
  }
  Streams streams(rig, buffer_bytes);
  for (const Mix& mix : mixes) {
    devices::MixCeiling ceiling{std::string(mix.name), 1.0 * mix.reads / (mix.reads + mix.writes)};
    for (std::size_t bytes = buffer_bytes; bytes >= smallest_launch_bytes; bytes /= 4) {
      ceiling.by_size.insert(ceiling.by_size.begin(), streams.measure(mix, bytes));
      if (!rig.info().is_gpu) break;  // a CPU would take minutes, for figures that no one uses
    }
    if (mix.writes == 0) {
      ceilings.levels.push_back({Level::hbm, ceiling.by_size.back().bytes_per_s});
    }
    ceilings.hbm_mixes.push_back(std::move(ceiling));
  }
}

std::vector<KnownKernel> known_traffic(std::size_t buffer_bytes) {
  std::vector<KnownKernel> kernels;
  for (const Mix& mix : mixes) {
    const auto array_bytes = static_cast<double>(known_calls * array_bytes_for(mix, buffer_bytes));
    kernels.push_back({mix.kernel, mix.reads * array_bytes, mix.writes * array_bytes});
  }
  return kernels;
}

void launch_known_traffic(Rig& rig, std::size_t buffer_bytes) {
  const Streams streams(rig, buffer_bytes);
  const std::vector<StreamShape> shapes = streams.shapes();
  for (const Mix& mix : mixes) {
    for (std::size_t call = 0; call < known_calls; ++call) {
      rig.device().launch(
          streams.job(mix, shapes[call * shapes.size() / known_calls], buffer_bytes));
    }
    rig.device().finish();
  }
}

}  // namespace memroof::bench::ceilings
