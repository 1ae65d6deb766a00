#include "cupti/counter_set.hpp"

namespace memroof::cupti {

namespace {

// Before 12.9, CUPTI samples only the shares of DRAM's peak.
const char* share_for(std::string_view counter) {
  if (counter == "dram__bytes_read.sum")
    return "dram__read_throughput.avg.pct_of_peak_sustained_elapsed";
  if (counter == "dram__bytes_write.sum")
    return "dram__write_throughput.avg.pct_of_peak_sustained_elapsed";
  return nullptr;
}

}  // namespace

std::string chip_name(std::size_t device) {
  auto chip = MEMROOF_CUPTI_PARAMS(CUpti_Device_GetChipName_Params);
  chip.deviceIndex = device;
  MEMROOF_CUPTI(cuptiDeviceGetChipName, &chip);
  return chip.pChipName;
}

CounterSet::CounterSet(CUpti_ProfilerType type, const std::string& chip,
                       const std::vector<std::string>& wanted,
                       const std::vector<std::uint8_t>& availability) {
  auto host = MEMROOF_CUPTI_PARAMS_UP_TO(CUpti_Profiler_Host_Initialize_Params, pHostObject);
  host.profilerType = type;
  host.pChipName = chip.c_str();
  host.pCounterAvailabilityImage = availability.data();
  MEMROOF_CUPTI(cuptiProfilerHostInitialize, &host);
  host_.reset(host.pHostObject);

  for (const auto& counter : wanted) {
    const char* share = type == CUPTI_PROFILER_TYPE_PM_SAMPLING ? share_for(counter) : nullptr;
    if (chip_has(counter) || (share != nullptr && chip_has(share))) names_.push_back(counter);
  }
  if (names_.empty()) {
    throw Error(CUPTI_ERROR_NOT_SUPPORTED, chip + " has none of the counters");
  }
  for (const auto& name : names_)
    c_names_.push_back(chip_has(name) ? name.c_str() : share_for(name));
  values_.resize(names_.size());
  schedule();
}

void CounterSet::Release::operator()(CUpti_Profiler_Host_Object* host) const {
  auto params = MEMROOF_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params);
  params.pHostObject = host;
  MEMROOF_CUPTI_FUNCTION(cuptiProfilerHostDeinitialize)(&params);
}

bool CounterSet::chip_has(const std::string& counter) const {
  auto params =
      MEMROOF_CUPTI_PARAMS_UP_TO(CUpti_Profiler_Host_GetMetricProperties_Params, metricType);
  params.pHostObject = host_.get();
  params.pMetricName = counter.c_str();
  return MEMROOF_CUPTI_FUNCTION(cuptiProfilerHostGetMetricProperties)(&params) == CUPTI_SUCCESS;
}

// All in one call: each further call would open a pass of its own.
void CounterSet::schedule() {
  auto add = MEMROOF_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  add.pHostObject = host_.get();
  add.ppMetricNames = c_names();
  add.numMetrics = names_.size();
  MEMROOF_CUPTI(cuptiProfilerHostConfigAddMetrics, &add);

  auto size = MEMROOF_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_.get();
  MEMROOF_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
  configuration_.resize(size.configImageSize);

  auto image = MEMROOF_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params);
  image.pHostObject = host_.get();
  image.configImageSize = configuration_.size();
  image.pConfigImage = configuration_.data();
  MEMROOF_CUPTI(cuptiProfilerHostGetConfigImage, &image);
}

std::size_t CounterSet::passes() {
  auto params = MEMROOF_CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params);
  params.configImageSize = configuration_.size();
  params.pConfigImage = configuration_.data();
  MEMROOF_CUPTI(cuptiProfilerHostGetNumOfPasses, &params);
  return params.numOfPasses;
}

std::span<const double> CounterSet::evaluate(std::span<const std::uint8_t> image,
                                             std::size_t index) {
  auto params = MEMROOF_CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  params.pHostObject = host_.get();
  params.pCounterDataImage = image.data();
  params.counterDataImageSize = image.size();
  params.rangeIndex = index;
  params.ppMetricNames = c_names();
  params.numMetrics = names_.size();
  params.pMetricValues = values_.data();
  MEMROOF_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &params);
  return values_;
}

void initialize_profiler() {
  load_counter_library();
  auto params = MEMROOF_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params);
  MEMROOF_CUPTI(cuptiProfilerInitialize, &params);
}

std::string explain_refusal(const Error& error) {
  const std::string detail = std::string(" (") + error.what() + "). ";
  switch (error.result()) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "the driver keeps counters for administrators" + detail +
             "Run as root, give a container --cap-add SYS_ADMIN, or have the nvidia module loaded "
             "with NVreg_RestrictProfilingToAdminUsers=0.";
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_INVALID_OPERATION:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
      return "another tool holds the counters" + detail +
             "Wait for the other memroof, ncu or nsys to end, or run 'dcgmi profile --pause'.";
    case CUPTI_ERROR_API_NOT_IMPLEMENTED:
      return "CUPTI is too old" + detail +
             "Counters need the one from CUDA 12.6 or later, and on Turing that of 12.9.";
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_INVALID_CHIP_NAME:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
      return "this GPU or its configuration does not offer them" + detail +
             "Sampling needs a whole GPU (no MIG or vGPU) from Turing on; --mode exact may work.";
    default:
      return "CUPTI refused" + detail +
             "Another profiler may hold the counters (memroof, ncu, nsys, DCGM), or CUPTI may not "
             "suit this driver.";
  }
}

}  // namespace memroof::cupti
