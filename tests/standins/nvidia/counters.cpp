// CUPTI's PM sampling, which replays the recording's samples, and its range profiler.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>

#include "cupti/api.hpp"
#include "standins/nvidia/standin.hpp"

namespace memroof::standin {
namespace {

// What a counter-data image holds here.
struct Image {
  std::size_t first_row = 0;
  std::size_t samples = 0;
  unsigned counted_blocks = 0;
};
constexpr std::size_t image_bytes_per_sample = sizeof(Image);

const std::vector<Row>& sample_rows() {
  static const auto rows = recorded_rows("samples.csv.gz");
  return rows;
}

// The real first sample spans from before the start. The header takes its place, and has no times.
std::size_t next_row = 0;
Image* counting_into = nullptr;
bool counting = false;
bool sampling = false;

const Image& image_at(const std::uint8_t* bytes) { return *reinterpret_cast<const Image*>(bytes); }

CUptiResult availability(std::size_t& image_size) {
  image_size = 1;
  return static_cast<CUptiResult>(setting("STANDIN_REFUSAL", CUPTI_SUCCESS));
}

// Samples go after those that the image holds.
void decode(Image& image, std::size_t image_bytes) {
  const std::size_t room = image_bytes / image_bytes_per_sample - image.samples;
  const std::size_t samples = std::min(room, sample_rows().size() - next_row);
  if (image.samples == 0) image.first_row = next_row;
  image.samples += samples;
  next_row += samples;
  if (const char* log = std::getenv("STANDIN_DECODE_LOG")) std::ofstream(log, std::ios::app) << '.';
}

// The counter of bytes behind a share of DRAM's peak, or nothing.
std::string_view bytes_behind(std::string_view share) {
  if (share == "dram__read_throughput.avg.pct_of_peak_sustained_elapsed")
    return "dram__bytes_read.sum";
  return share == "dram__write_throughput.avg.pct_of_peak_sustained_elapsed"
             ? "dram__bytes_write.sum"
             : "";
}

// A chip whose samples are replayed has only the counters of the recording.
CUptiResult properties_of(std::string_view counter) {
  if (setting("STANDIN_SHARES", 0) != 0 && counter.starts_with("dram__"))
    return bytes_behind(counter).empty() ? CUPTI_ERROR_INVALID_METRIC_NAME : CUPTI_SUCCESS;
  const bool known =
      sample_rows().empty() || std::ranges::count(sample_rows().front(), counter) > 0;
  return known ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_METRIC_NAME;
}

double count_of(std::string_view counter, const Image& image, std::size_t index) {
  if (image.counted_blocks > 0) {
    if (counter == "dram__bytes_read.sum") return bytes_read_per_block * image.counted_blocks;
    return counter == "gpu__time_duration.sum" ? 1000.0 * image.counted_blocks : 0;
  }
  if (image.first_row + index == 0) return 0;
  if (const auto bytes = bytes_behind(counter); !bytes.empty()) {
    constexpr double peak_bytes_per_ns = 4814.304;
    const Row& row = sample_rows().at(image.first_row + index);
    const auto interval_ns = static_cast<double>(std::stoull(row[1]) - std::stoull(row[0]));
    return 100 * count_of(bytes, image, index) / interval_ns / peak_bytes_per_ns;
  }
  const Row& header = sample_rows().front();
  const auto column = std::ranges::find(header, counter) - header.begin();
  return std::stod(sample_rows().at(image.first_row + index).at(column));
}

}  // namespace

void count_launch(unsigned blocks) {
  if (counting) counting_into->counted_blocks = blocks;
}

// Defines a CUPTI call that runs `body` on its parameters `p` and succeeds.
#define STANDIN_CALL(name, Params, ...)                     \
  extern "C" CUptiResult name([[maybe_unused]] Params* p) { \
    __VA_ARGS__;                                            \
    return CUPTI_SUCCESS;                                   \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
// clang-format off
STANDIN_CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params, {})
STANDIN_CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, p->pChipName = "GH100")
STANDIN_CALL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params, sampling = p->profilerType == CUPTI_PROFILER_TYPE_PM_SAMPLING)
STANDIN_CALL(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params, return properties_of(p->pMetricName))
STANDIN_CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params, {})
STANDIN_CALL(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params, {})
STANDIN_CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, {})
STANDIN_CALL(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params, p->numOfPasses = sampling ? 1 : 2)
STANDIN_CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
  for (std::size_t i = 0; i < p->numMetrics; ++i) {
    p->pMetricValues[i] = count_of(p->ppMetricNames[i], image_at(p->pCounterDataImage), p->rangeIndex);
  })

STANDIN_CALL(cuptiPmSamplingGetCounterAvailability, CUpti_PmSampling_GetCounterAvailability_Params,
  return availability(p->counterAvailabilityImageSize))
STANDIN_CALL(cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params, {})
STANDIN_CALL(cuptiPmSamplingSetConfig, CUpti_PmSampling_SetConfig_Params, {})
STANDIN_CALL(cuptiPmSamplingStart, CUpti_PmSampling_Start_Params, {})
STANDIN_CALL(cuptiPmSamplingGetCounterDataSize, CUpti_PmSampling_GetCounterDataSize_Params,
  p->counterDataSize = p->maxSamples * image_bytes_per_sample)
STANDIN_CALL(cuptiPmSamplingCounterDataImageInitialize, CUpti_PmSampling_CounterDataImage_Initialize_Params,
  new (p->pCounterData) Image)
STANDIN_CALL(cuptiPmSamplingDecodeData, CUpti_PmSampling_DecodeData_Params,
  decode(*reinterpret_cast<Image*>(p->pCounterDataImage), p->counterDataImageSize))
STANDIN_CALL(cuptiPmSamplingGetCounterDataInfo, CUpti_PmSampling_GetCounterDataInfo_Params,
  p->numCompletedSamples = image_at(p->pCounterDataImage).samples)
STANDIN_CALL(cuptiPmSamplingCounterDataGetSampleInfo, CUpti_PmSampling_CounterData_GetSampleInfo_Params,
  const Row& row = sample_rows().at(image_at(p->pCounterDataImage).first_row + p->sampleIndex);
  p->startTimestamp = std::stoull(row[0]);
  p->endTimestamp = std::stoull(row[1]))

STANDIN_CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
  return availability(p->counterAvailabilityImageSize))
STANDIN_CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, {})
STANDIN_CALL(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
  p->counterDataSize = sizeof(Image))
STANDIN_CALL(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
  counting_into = new (p->pCounterData) Image)
STANDIN_CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, {})
STANDIN_CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, counting = true)
STANDIN_CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, counting = false)
STANDIN_CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params, {})
STANDIN_CALL(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params, p->numTotalRanges = 1)
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)

}  // namespace memroof::standin
