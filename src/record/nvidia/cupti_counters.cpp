#include <algorithm>
#include <cmath>
#include <ctime>
#include <deque>
#include <future>
#include <utility>

#include "cupti/counter_set.hpp"
#include "record/nvidia/counters.hpp"

namespace memroof::record::nvidia {
namespace {

// A counter-data image holds this much time, within that much memory. A longer backlog, as when the
// launcher is kept from running, is lost and shows as a gap.
constexpr std::chrono::milliseconds image_time(600);
constexpr std::size_t fewest_samples = 16'000;  // `watch` samples seldom, and drains more seldom
constexpr std::size_t largest_image_bytes = std::size_t{176} << 20;
// It must outlast an image, because its overflow costs a restart on top. With the pipes, a sample
// takes nearly as much here as there.
constexpr std::size_t hardware_buffer_bytes = std::size_t{192} << 20;
// Room for the samples that arrive between looking at an image and decoding into it.
constexpr std::chrono::milliseconds image_margin(50);
// Decoding takes most of an interval, so what follows it must be short.
constexpr std::size_t evaluating_threads = 3;

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// CUPTI's counter-data image. Each decoding adds its samples after those that are there.
using Image = std::vector<std::uint8_t>;

std::vector<std::uint8_t> sampling_availability(std::size_t device) {
  auto params = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_GetCounterAvailability_Params);
  params.deviceIndex = device;
  MEMROOF_CUPTI(cuptiPmSamplingGetCounterAvailability, &params);
  std::vector<std::uint8_t> image(params.counterAvailabilityImageSize);
  params.pCounterAvailabilityImage = image.data();
  MEMROOF_CUPTI(cuptiPmSamplingGetCounterAvailability, &params);
  return image;
}

class PmSampling final : public CounterSource {
 public:
  PmSampling(const Gpu& gpu, const SamplingPlan& plan)
      : gpu_(gpu.facts),
        interval_(plan.interval.value_or(usual_interval(plan.counters))),
        may_lengthen_(!plan.interval),
        keeps_latest_(plan.may_go_unused && can_keep_latest()) {
    const auto availability = sampling_availability(gpu_.id);
    for (std::size_t thread = 0; thread < evaluating_threads; ++thread) {
      evaluators_.emplace_back(CUPTI_PROFILER_TYPE_PM_SAMPLING, cupti::chip_name(gpu_.id),
                               plan.counters, availability);
    }
    if (evaluators_.front().passes() > 1)
      throw cupti::Error(CUPTI_ERROR_API_NOT_IMPLEMENTED,
                         "it cannot sample these counters together");
    for (std::size_t counter = 0; counter < evaluators_.front().names().size(); ++counter)
      shares_.push_back(evaluators_.front().is_share(counter));
    if (std::ranges::count(shares_, true) > 0) pin_bytes_per_s_ = gpu.pin_bytes_per_s();
    configure();
    constexpr std::size_t probe_samples = 256;
    const std::size_t sample_bytes = image_bytes(probe_samples) / probe_samples + 1;
    capacity_ = std::min(std::max(samples_in(image_time), fewest_samples),
                         largest_image_bytes / sample_bytes);
    image_bytes_ = image_bytes(capacity_);
    // Touching fresh memory takes as long as decoding into it, so it must not wait until then.
    if (!keeps_latest_) prepare_spare({});
    image_ = emptied({});
    if (spare_.valid()) spare_.wait();
    start();
  }

  [[nodiscard]] bool can_wait() const override { return keeps_latest_; }

  [[nodiscard]] const std::vector<std::string>& counters() const override {
    return evaluators_.front().names();
  }

  void drain(std::chrono::nanoseconds backlog, const SampleSink& sink) override {
    make_room(backlog);
    auto decode = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_DecodeData_Params);
    decode.pPmSamplingObject = session_.get();
    decode.pCounterDataImage = image_.data();
    decode.counterDataImageSize = image_.size();
    const auto cpu_time_before = thread_cpu_time();
    const CUptiResult result = MEMROOF_CUPTI_FUNCTION(cuptiPmSamplingDecodeData)(&decode);
    decoding_time_ += thread_cpu_time() - cpu_time_before;
    const bool overflowed = result == CUPTI_ERROR_OUT_OF_MEMORY || decode.overflow != 0;
    if (!overflowed) cupti::check(result, "cuptiPmSamplingDecodeData");
    read_new_samples(sink);
    // A restart leaves a gap, so it waits until samples are lost anyway. A full hardware buffer
    // cannot be decoded, and always needs one.
    const bool lost = overflowed || filled_ + 1 >= capacity_;  // the last may be incomplete
    if (lost && (lengthen_interval() || overflowed)) restart();
  }

 private:
  struct EndSession {
    void operator()(CUpti_PmSampling_Object* session) const {
      auto stop = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_Stop_Params);
      stop.pPmSamplingObject = session;
      MEMROOF_CUPTI_FUNCTION(cuptiPmSamplingStop)(&stop);
      auto disable = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_Disable_Params);
      disable.pPmSamplingObject = session;
      MEMROOF_CUPTI_FUNCTION(cuptiPmSamplingDisable)(&disable);
    }
  };

  [[nodiscard]] bool can_keep_latest() const {
    constexpr std::uint32_t of_cuda_13 = 130'000;
    return gpu_.compute_capability >= 80 &&
           std::min<std::uint32_t>(cupti::version(), CUPTI_API_VERSION) >= of_cuda_13;
  }

  // On a host so slow that the backlog could only grow. Returns whether it did.
  bool lengthen_interval() {
    constexpr std::int64_t telling_samples = 5000;
    constexpr double most_load = 0.85;
    constexpr double wanted_load = 0.65;
    if (decoded_samples_ < telling_samples) return false;
    const auto a_sample = std::exchange(decoding_time_, {}) / std::exchange(decoded_samples_, 0);
    if (!may_lengthen_ || a_sample <= most_load * interval_) return false;
    interval_ = std::chrono::ceil<std::chrono::microseconds>(a_sample / wanted_load);
    return true;
  }

  void restart() {
    if (spare_.valid()) spare_.wait();
    session_.reset();
    configure();
    image_bytes(capacity_);  // each session is asked for the size before it is given an image
    image_ = emptied(std::move(image_));
    filled_ = 0;
    start();
  }

  void configure() {
    auto enable = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_Enable_Params);
    enable.deviceIndex = gpu_.id;
    MEMROOF_CUPTI(cuptiPmSamplingEnable, &enable);
    session_.reset(enable.pPmSamplingObject);

    auto config = MEMROOF_CUPTI_PARAMS_UP_TO(CUpti_PmSampling_SetConfig_Params, triggerMode);
    config.pPmSamplingObject = session_.get();
    config.configSize = evaluators_.front().configuration().size();
    config.pConfig = evaluators_.front().configuration().data();
    config.hardwareBufferSize = hardware_buffer_bytes;
    config.samplingInterval = static_cast<std::uint64_t>(interval_.count());
    config.triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
    if (gpu_.compute_capability <= 80) {
      // Turing and GA100 can only count system clocks, which run no faster than the top SM clock.
      config.triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL;
      config.samplingInterval = config.samplingInterval * gpu_.clock_khz / 1'000'000;
    }
#if CUPTI_API_VERSION >= 130000
    if (keeps_latest_) {
      config.structSize =
          CUPTI_PROFILER_STRUCT_SIZE(CUpti_PmSampling_SetConfig_Params, hwBufferAppendMode);
      config.hwBufferAppendMode = CUPTI_PM_SAMPLING_HARDWARE_BUFFER_APPEND_MODE_KEEP_LATEST;
    }
#endif
    MEMROOF_CUPTI(cuptiPmSamplingSetConfig, &config);
  }

  void start() {
    auto begin = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_Start_Params);
    begin.pPmSamplingObject = session_.get();
    MEMROOF_CUPTI(cuptiPmSamplingStart, &begin);
    awaiting_first_sample_ = true;
  }

  std::size_t image_bytes(std::size_t samples) {
    auto params = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_GetCounterDataSize_Params);
    params.pPmSamplingObject = session_.get();
    params.pMetricNames = evaluators_.front().c_names();
    params.numMetrics = evaluators_.front().names().size();
    params.maxSamples = static_cast<std::uint32_t>(samples);
    MEMROOF_CUPTI(cuptiPmSamplingGetCounterDataSize, &params);
    return params.counterDataSize;
  }

  [[nodiscard]] std::size_t samples_in(std::chrono::nanoseconds time) const {
    return static_cast<std::size_t>(time / interval_) + 2;
  }

  Image emptied(Image image) {
    image.resize(image_bytes_);
    auto params = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_CounterDataImage_Initialize_Params);
    params.pPmSamplingObject = session_.get();
    params.counterDataSize = image.size();
    params.pCounterData = image.data();
    MEMROOF_CUPTI(cuptiPmSamplingCounterDataImageInitialize, &params);
    return image;
  }

  void prepare_spare(Image used) {
    spare_ = std::async(std::launch::async, &PmSampling::emptied, this, std::move(used));
  }

  // CUPTI drops, without a word, the samples that do not fit the image. Emptying one takes a third
  // as long as filling it, so two take turns, and another thread empties the one at rest.
  void make_room(std::chrono::nanoseconds backlog) {
    if (!spare_.valid()) prepare_spare({});
    if (filled_ == 0 || filled_ + samples_in(backlog + image_margin) <= capacity_) return;
    prepare_spare(std::exchange(image_, spare_.get()));
    filled_ = 0;
  }

  void evaluate_samples(std::size_t first, std::size_t samples) {
    const std::size_t width = counters().size();
    counts_.resize(samples * width);
    std::vector<std::future<void>> shares;
    shares.reserve(evaluating_threads);
    for (std::size_t share = 0; share < evaluating_threads; ++share) {
      shares.push_back(std::async(std::launch::async, [=, this] {
        const std::size_t end = samples * (share + 1) / evaluating_threads;
        for (std::size_t index = samples * share / evaluating_threads; index < end; ++index) {
          std::ranges::copy(evaluators_[share].evaluate(image_, first + index),
                            &counts_[index * width]);
        }
      }));
    }
    for (auto& share : shares) share.get();
  }

  void read_new_samples(const SampleSink& sink) {
    auto contents = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_GetCounterDataInfo_Params);
    contents.pCounterDataImage = image_.data();
    contents.counterDataImageSize = image_.size();
    MEMROOF_CUPTI(cuptiPmSamplingGetCounterDataInfo, &contents);
    if (contents.numCompletedSamples <= filled_) return;
    const std::size_t first = std::exchange(filled_, contents.numCompletedSamples);
    const std::size_t samples = filled_ - first;
    decoded_samples_ += static_cast<std::int64_t>(samples);
    evaluate_samples(first, samples);

    const std::size_t width = counters().size();
    auto sample = MEMROOF_CUPTI_PARAMS(CUpti_PmSampling_CounterData_GetSampleInfo_Params);
    sample.pPmSamplingObject = session_.get();
    sample.pCounterDataImage = image_.data();
    sample.counterDataImageSize = image_.size();
    for (std::size_t index = 0; index < samples; ++index) {
      // The first sample of a session spans from some time before the start.
      if (std::exchange(awaiting_first_sample_, false)) continue;
      sample.sampleIndex = first + index;
      MEMROOF_CUPTI(cuptiPmSamplingCounterDataGetSampleInfo, &sample);
      const auto counts = std::span(counts_).subspan(index * width, width);
      settle(counts, static_cast<double>(sample.endTimestamp - sample.startTimestamp));
      sink(static_cast<std::int64_t>(sample.startTimestamp),
           static_cast<std::int64_t>(sample.endTimestamp), counts);
    }
  }

  void settle(std::span<double> counts, double interval_ns) const {
    const double peak_bytes = pin_bytes_per_s_ * interval_ns / 1e9;
    for (std::size_t counter = 0; counter < counts.size(); ++counter) {
      if (shares_[counter]) counts[counter] *= peak_bytes / 100;
      // A mean over units has a fraction, which would double the size of the stored samples.
      counts[counter] = std::round(counts[counter]);
    }
  }

  spool::Device gpu_;
  double pin_bytes_per_s_ = 0;  // only shares need it, and it takes reading the datasheets
  std::chrono::nanoseconds interval_;
  bool may_lengthen_;
  bool keeps_latest_;
  std::deque<cupti::CounterSet> evaluators_;  // one for each thread, all alike
  std::vector<bool> shares_;                  // by counter, as CounterSet::is_share
  std::unique_ptr<CUpti_PmSampling_Object, EndSession> session_;
  std::size_t image_bytes_ = 0;
  std::size_t capacity_ = 0;  // of an image in samples, like the next
  std::size_t filled_ = 0;
  Image image_;
  std::future<Image> spare_;    // after the session, so that it is waited for before that ends
  std::vector<double> counts_;  // of the samples that were decoded last
  std::chrono::nanoseconds decoding_time_{};
  std::int64_t decoded_samples_ = 0;
  bool awaiting_first_sample_ = true;
};

template <typename Work>
auto with_profiler(const std::filesystem::path& library, Work work) {
  try {
    cupti::load(library);
    cupti::initialize_profiler();
    return work();
  } catch (const cupti::Error& error) {
    throw CountersRefused(cupti::explain_refusal(error));
  }
}

}  // namespace

std::unique_ptr<CounterSource> start_pm_sampling(const std::filesystem::path& cupti, const Gpu& gpu,
                                                 const SamplingPlan& plan) {
  return with_profiler(cupti, [&] { return std::make_unique<PmSampling>(gpu, plan); });
}

void require_counter_access(const std::filesystem::path& cupti, const Gpu& gpu) {
  with_profiler(cupti, [&] {
    // The range profiler's own query needs a context. This one asks the same of the driver without,
    // but Volta, which cannot sample, does not answer it.
    if (gpu.facts.compute_capability >= 75) sampling_availability(gpu.facts.id);
  });
}

}  // namespace memroof::record::nvidia
