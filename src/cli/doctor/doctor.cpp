#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/doctor/self_check.hpp"
#include "devices/ceilings_file.hpp"
#include "record/amd/machine.hpp"
#include "record/launcher/opencl_loader.hpp"
#include "record/nvidia/counters.hpp"
#include "record/nvidia/gpm_counters.hpp"
#include "record/nvidia/recorder.hpp"
#include "record/nvidia/tools.hpp"
#include "report/checklist.hpp"
#include "report/terminal/layout.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

class Doctor {
 public:
  void examine() {
    examine_nvidia();
    examine_amd();
    examine_opencl();
    say({State::ok, "Files", "'memroof analyze' reads NVIDIA's and AMD's profiles with no GPU."});
    std::cout << '\n' << report::paragraph(verdict_);
  }

 private:
  using State = report::CheckState;

  void say(const report::Check& check) const { report::write_check(std::cout, check, style_); }

  void examine_nvidia() {
    const auto driver = record::nvidia::query_driver();
    if (driver.gpus.empty()) {
      say({State::absent, "NVIDIA GPU", driver.why_no_gpus + "."});
      return;
    }
    say({State::ok, "NVIDIA driver",
         fmt::format("CUDA {}.{}", driver.cuda_version / 1000, driver.cuda_version % 1000 / 10)});
    bool has_gpm = false;
    for (const auto& gpu : driver.gpus) {
      describe(gpu);
      has_gpm |= can_read_gpm(gpu);
    }

    const auto tools = record::nvidia::find_tools(driver.cuda_version);
    if (!tools.why_missing.empty()) {
      say({State::failed, "Tracing", tools.why_missing});
      if (has_gpm) verdict_ = "'memroof watch' and 'record' can give only a GPU's HBM share here.";
      return;
    }
    say({State::ok, "Tracing", "with " + tools.cupti.string()});
    verdict_ = "'memroof record' can time kernels and copies here, but not measure their traffic.";
    if (has_gpm) {
      verdict_ =
          "'memroof record' can time kernels here, and give the HBM share of a run and its steps.";
    }
    bool samples_first_gpu = false;
    for (const auto& gpu : driver.gpus) {
      if (!can_sample(gpu, tools)) continue;
      verdict_ = "'memroof record -- PROGRAM' can measure HBM traffic for each kernel here.";
      samples_first_gpu |= gpu.facts.id == 0;
    }
    if (samples_first_gpu) run_self_check();
    const std::string why_not = record::nvidia::find_footprint_tools().why_missing;
    say(why_not.empty() ? check_known_footprints()
                        : report::Check{State::absent, "Footprints", why_not});
  }

  void examine_amd() {
    const auto gpus = record::amd::find_gpus();
    const auto rocprofv3 = record::amd::find_rocprofv3();
    if (gpus.empty()) say({State::absent, "AMD GPU", "the amdgpu driver shows none for compute."});
    for (const auto& gpu : gpus) {
      say({State::ok, "AMD GPU", fmt::format("{}, {} CUs", gpu.arch, gpu.compute_units)});
    }
    if (rocprofv3) {
      say({State::ok, "rocprofv3", rocprofv3->string()});
    } else if (!gpus.empty()) {
      say({State::failed, "rocprofv3",
           "not found. Install ROCm's rocprofiler-sdk package, or set ROCM_PATH."});
    }
    if (gpus.empty() || !rocprofv3) return;
    if (access("/dev/kfd", R_OK | W_OK) != 0) {
      say({State::failed, "/dev/kfd",
           fmt::format("{}. Join the 'render' group, or give the container this device.",
                       support::error_text(errno))});
    } else if (record::records_on_amd()) {
      verdict_ = "'memroof record -- PROGRAM' runs the program under rocprofv3 here.";
      run_self_check();
    }
  }

  void examine_opencl() {
    const auto survey = record::survey_opencl();
    if (survey.devices.empty()) {
      say({State::absent, "OpenCL",
           survey.loader.empty() ? "no loader (libOpenCL.so.1) is installed."
                                 : "no driver shows a device. PoCL gives one on any CPU."});
      return;
    }
    for (const auto& device : survey.devices) say({State::ok, "OpenCL device", device});
    constexpr const char* subject = "OpenCL layer";
    if (!survey.has_layer) {
      say({State::failed, subject, "not in this build. Install OpenCL's headers and build again."});
    } else if (!survey.layer_loaded) {
      say({State::failed, subject,
           fmt::format("{} ignores OPENCL_LAYERS, so OpenCL programs are not recorded. Name the "
                       "libOpenCL.so.1 of ocl-icd 2.3 or later in LD_PRELOAD.",
                       survey.loader.string())});
    } else {
      say({State::ok, subject, "loaded by " + survey.loader.string()});
      if (verdict_ == nothing_recordable) {
        verdict_ = "'memroof record' can time OpenCL programs here, but not measure their traffic.";
      }
    }
  }

  void describe(const record::nvidia::Gpu& gpu) const {
    const spool::Device& facts = gpu.facts;
    say({State::ok, fmt::format("GPU {}", facts.id),
         fmt::format("{} ({}), {} SMs, {} of memory on {} bits at {} MHz", gpu.name, gpu.arch(),
                     facts.compute_units,
                     support::format_bytes(static_cast<double>(facts.memory_bytes)),
                     facts.memory_bus_bits, facts.memory_clock_khz / 1000)});
    const std::string subject = fmt::format("Ceilings {}", facts.id);
    try {
      if (devices::cached_ceilings(gpu.uuid)) {
        say({State::ok, subject, "measured; each new profile stores them"});
      } else {
        say({State::absent, subject,
             "not measured, so reports use the datasheet. Run 'memroof bench'."});
      }
    } catch (const support::UserError& damaged) {
      say({State::failed, subject, damaged.what()});
    }
  }

  [[nodiscard]] bool can_sample(const record::nvidia::Gpu& gpu,
                                const record::nvidia::Tools& tools) const {
    const std::string subject = fmt::format("Counters {}", gpu.facts.id);
    try {
      const auto plan = record::nvidia::make_plan({});
      record::nvidia::start_pm_sampling(tools.cupti, gpu, {plan.counters_for(gpu), plan.interval});
      say({State::ok, subject, "can be sampled"});
      return true;
    } catch (const record::nvidia::CountersRefused& refusal) {
      say({State::failed, subject, refusal.what()});
      return false;
    }
  }

  [[nodiscard]] bool can_read_gpm(const record::nvidia::Gpu& gpu) const {
    const std::string subject = fmt::format("GPM {}", gpu.facts.id);
    try {
      record::nvidia::start_gpm_sampling(gpu);
      say({State::ok, subject, "gives the HBM share to 'watch', and to 'record' without counters"});
      return true;
    } catch (const record::nvidia::CountersRefused& refusal) {
      say({State::absent, subject, fmt::format("{}.", refusal.what())});
      return false;
    }
  }

  void run_self_check() {
    const report::Check check = check_known_traffic();
    say(check);
    if (check.state == State::failed) {
      verdict_ =
          "Counters can be read here, but the self-check failed: mend that before you trust "
          "them.";
    }
  }

  report::Style style_ = report::Style::for_descriptor(STDOUT_FILENO);
  static constexpr const char* nothing_recordable =
      "Nothing can be recorded here, but profiles from elsewhere can be analysed.";
  std::string verdict_ = nothing_recordable;
};

}  // namespace

Command add_doctor(CLI::App& app) {
  CLI::App* command =
      app.add_subcommand("doctor", "Say what can be measured here, and what blocks the rest");
  return {command, [] {
            Doctor().examine();
            return 0;
          }};
}

}  // namespace memroof::cli
