#include "guest/cuda/range_profiler.hpp"

namespace memroof::guest {
namespace {

std::vector<std::uint8_t> range_availability(CUcontext context) {
  cupti::initialize_profiler();
  auto params = MEMROOF_CUPTI_PARAMS_UP_TO(CUpti_Profiler_GetCounterAvailability_Params,
                                           pCounterAvailabilityImage);
  params.ctx = context;
  MEMROOF_CUPTI(cuptiProfilerGetCounterAvailability, &params);
  std::vector<std::uint8_t> image(params.counterAvailabilityImageSize);
  params.pCounterAvailabilityImage = image.data();
  MEMROOF_CUPTI(cuptiProfilerGetCounterAvailability, &params);
  return image;
}

}  // namespace

RangeProfiler::RangeProfiler(CUcontext context, std::size_t device,
                             const std::vector<std::string>& counters)
    : counters_(CUPTI_PROFILER_TYPE_RANGE_PROFILER, cupti::chip_name(device), counters,
                range_availability(context)) {}

void RangeProfiler::Disable::operator()(CUpti_RangeProfiler_Object* profiler) const {
  auto params = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params);
  params.pRangeProfilerObject = profiler;
  MEMROOF_CUPTI_FUNCTION(cuptiRangeProfilerDisable)(&params);
}

void RangeProfiler::clear_image(const Session& session) {
  auto size = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params);
  size.pRangeProfilerObject = session.get();
  size.pMetricNames = counters_.c_names();
  size.numMetrics = counters_.names().size();
  size.maxNumOfRanges = 1;
  size.maxNumRangeTreeNodes = 1;
  MEMROOF_CUPTI(cuptiRangeProfilerGetCounterDataSize, &size);
  image_.assign(size.counterDataSize, 0);

  auto clear = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params);
  clear.pRangeProfilerObject = session.get();
  clear.counterDataSize = image_.size();
  clear.pCounterData = image_.data();
  MEMROOF_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, &clear);
}

// A session lasts for one launch, so that all other launches run as they would without us.
void RangeProfiler::begin(CUcontext context) {
  auto enable = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params);
  enable.ctx = context;
  MEMROOF_CUPTI(cuptiRangeProfilerEnable, &enable);
  Session session(enable.pRangeProfilerObject);
  clear_image(session);

  auto config = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params);
  config.pRangeProfilerObject = session.get();
  config.configSize = counters_.configuration().size();
  config.pConfig = counters_.configuration().data();
  config.counterDataImageSize = image_.size();
  config.pCounterDataImage = image_.data();
  config.range = CUPTI_AutoRange;
  config.replayMode = CUPTI_KernelReplay;
  config.maxRangesPerPass = 1;
  config.numNestingLevels = 1;
  config.minNestingLevel = 1;
  config.targetNestingLevel = 1;
  MEMROOF_CUPTI(cuptiRangeProfilerSetConfig, &config);

  auto start = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params);
  start.pRangeProfilerObject = session.get();
  MEMROOF_CUPTI(cuptiRangeProfilerStart, &start);
  session_ = std::move(session);
}

std::span<const double> RangeProfiler::end() {
  const Session session = std::move(session_);
  auto stop = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params);
  stop.pRangeProfilerObject = session.get();
  MEMROOF_CUPTI(cuptiRangeProfilerStop, &stop);

  auto decode = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params);
  decode.pRangeProfilerObject = session.get();
  MEMROOF_CUPTI(cuptiRangeProfilerDecodeData, &decode);

  auto contents = MEMROOF_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params);
  contents.pCounterDataImage = image_.data();
  contents.counterDataImageSize = image_.size();
  MEMROOF_CUPTI(cuptiRangeProfilerGetCounterDataInfo, &contents);
  // A second range means that another thread's launch slipped in, and either may be the first.
  if (contents.numTotalRanges != 1 || decode.numOfRangeDropped != 0) return {};
  return counters_.evaluate(image_, 0);
}

}  // namespace memroof::guest
