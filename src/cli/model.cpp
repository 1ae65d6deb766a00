#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/common/quantity_option.hpp"
#include "cli/common/report_output.hpp"
#include "devices/ceilings_file.hpp"
#include "devices/memory_name.hpp"
#include "model/extents.hpp"
#include "report/model/model_report.hpp"
#include "support/error.hpp"
#include "support/messages.hpp"
#include "support/units.hpp"

namespace memroof::cli {
namespace {

using Typed = std::optional<std::string>;

// Sizes stay text until they are used, so that a zero or an overflow gets the model's own message.
struct ModelArguments {
  std::string format = "text";
  std::string device;
  Typed ceilings, bandwidth, cache, latency;

  std::string size;
  std::string stencil_type = "f64";
  std::string shape = "star";
  bool nontemporal = false;
  model::Stencil stencil;

  std::string m, n, k;
  std::string gemm_type = "f16";
  Typed activation_type, weight_type, output_type, tile;
  model::TileRequest request;
  bool all_rows = false;
};

model::Machine machine_for(const ModelArguments& arguments) {
  std::optional<devices::Ceilings> ceilings;
  devices::Reported reported;
  if (arguments.ceilings) {
    ceilings = devices::load_ceilings(*arguments.ceilings);
    reported.name = ceilings->device_name;
  }
  devices::Hardware hardware = devices::resolve(reported);
  if (!arguments.device.empty()) {
    const std::string measured = hardware.datasheet;
    hardware = devices::resolve({}, {.device = arguments.device});
    if (!measured.empty() && measured != hardware.datasheet) {
      support::tell(fmt::format("--device names the {}, but the ceilings are those of the {}",
                                hardware.name, reported.name));
    }
  }
  return {hardware,
          ceilings,
          {positive_quantity("--cache", arguments.cache, support::parse_bytes),
           positive_quantity("--bandwidth", arguments.bandwidth, support::parse_rate),
           positive_duration("--latency", arguments.latency)}};
}

std::string stencil_report(const ModelArguments& arguments, const report::Style& style) {
  model::Stencil stencil = arguments.stencil;
  stencil.size = model::parse_extents(arguments.size, "--size");
  if (stencil.size.size() == 1) stencil.size.resize(3, std::int64_t{stencil.size.front()});
  stencil.type = model::data_type(arguments.stencil_type);
  if (arguments.shape == "box") stencil.shape = model::StencilShape::box;
  const model::Machine machine = machine_for(arguments);
  if (arguments.nontemporal) stencil.store_room = machine.nontemporal_room();
  const model::StencilPrediction prediction = predict(stencil, machine);
  if (arguments.format == "json") return report::stencil_model_json(prediction);
  return devices::with_memory_named(report::stencil_model_text(prediction, style),
                                    machine.hardware().memory_name());
}

std::int64_t one_extent(const std::string& text, std::string_view option) {
  const auto extents = model::parse_extents(text, option);
  if (extents.size() == 1) return extents.front();
  throw support::UserError(
      fmt::format("{} takes one number, without thousands separators, not '{}'.", option, text));
}

std::string gemm_report(const ModelArguments& arguments, const report::Style& style) {
  constexpr std::size_t usual_rows = 8;
  const auto type = [&](const Typed& own) {
    return model::data_type(own.value_or(arguments.gemm_type));
  };
  const model::Gemm gemm{one_extent(arguments.m, "--m"), one_extent(arguments.n, "--n"),
                         one_extent(arguments.k, "--k"), type(arguments.activation_type),
                         type(arguments.weight_type),    type(arguments.output_type)};
  model::TileRequest request = arguments.request;
  if (arguments.tile) {
    const auto tile = model::parse_extents(*arguments.tile, "--tile");
    if (tile.size() != 3) throw support::UserError("--tile takes M,N,K, such as 32,256,64.");
    request.tile = {tile[0], tile[1], tile[2]};
  }
  const model::Machine machine = machine_for(arguments);
  const model::GemmRanking ranking = rank_tilings(gemm, request, machine);
  if (arguments.format == "json") return report::gemm_model_json(ranking);
  const std::size_t rows = arguments.all_rows ? ranking.tilings.size() : usual_rows;
  return devices::with_memory_named(report::gemm_model_text(ranking, rows, style),
                                    machine.hardware().memory_name());
}

CLI::App& add_model_kind(CLI::App& parent, const char* name, const char* help,
                         ModelArguments& arguments) {
  CLI::App& command = *parent.add_subcommand(name, help);
  command.add_option("--device", arguments.device, "A datasheet entry, such as mi250x or h100")
      ->type_name("NAME");
  command
      .add_option("--ceilings", arguments.ceilings, "Measured constants, from 'memroof bench -o'")
      ->type_name("FILE");
  command.add_option("--bandwidth", arguments.bandwidth, "What HBM sustains, such as 1165GB/s")
      ->type_name("RATE");
  command.add_option("--format", arguments.format, "The default is text")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case));
  return command;
}

void add_stencil_model_options(CLI::App& command, ModelArguments& arguments) {
  model::Stencil& stencil = arguments.stencil;
  command
      .add_option("--size", arguments.size,
                  "With its borders and x contiguous; one number for a cube")
      ->type_name("NX,NY[,NZ]")
      ->required();
  command.add_option("--type", arguments.stencil_type, "The default is f64")->type_name("TYPE");
  command.add_option("--shape", arguments.shape, "The default is star")
      ->transform(CLI::IsMember({"star", "box"}, CLI::ignore_case));
  command.add_option("--radius", stencil.radius, "How far it reaches along an axis (1)");
  command.add_option("--split", stencil.split,
                     "Slabs along y (x in 2-D) that are swept in turn (1)");
  command.add_option("--reads", stencil.reads, "Arrays read through the stencil (1)");
  command.add_option("--point-reads", stencil.point_reads, "Arrays read at the centre alone (0)");
  command.add_option("--writes", stencil.writes, "Arrays written (1)");
  command.add_flag(
      "--nontemporal", arguments.nontemporal,
      "Stores are non-temporal: they take no room in AMD's caches, and 45% of theirs in NVIDIA's");
  command.add_flag("--write-allocate", stencil.write_allocate,
                   "The output is read before it is written, which neither vendor's counters show");
  command.add_option("--cache", arguments.cache, "What is usable of the last cache, such as 8MiB")
      ->type_name("SIZE");
}

void add_gemm_model_options(CLI::App& command, ModelArguments& arguments) {
  const auto add_text = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type);
  };
  add_text("--m", arguments.m, "INT", "Rows of the activations")->required();
  add_text("--n", arguments.n, "INT", "Columns of the weights")->required();
  add_text("--k", arguments.k, "INT", "The extent that they share")->required();
  add_text("--type", arguments.gemm_type, "TYPE", "Of all three matrices; the default is f16");
  add_text("--activation-type", arguments.activation_type, "TYPE", "Of A alone");
  add_text("--weight-type", arguments.weight_type, "TYPE", "Of B alone, such as fp8 or int4");
  add_text("--output-type", arguments.output_type, "TYPE", "Of C alone");
  add_text("--tile", arguments.tile, "M,N,K",
           "Without it, the powers of two that fit are ranked: N from 32 to 256, K from 64 to 512");
  add_text("--latency", arguments.latency, "TIME",
           "Of HBM when idle (as measured, or else 600ns on AMD and 350ns on NVIDIA)");
  const CLI::Range counts(1, 4096);
  command
      .add_option("--stages", arguments.request.stages,
                  "Tiles that a workgroup buffers (the best of 2, 3, 4, 6 and 8)")
      ->check(counts);
  command
      .add_option("--split-k", arguments.request.split_k,
                  "Workgroups that share a tile's K (the best of 1, 2, 4 and 8; 1 with --tile)")
      ->check(counts);
  command.add_option("--a-reuse", arguments.request.a_reuse, "Tiles of B for each load of A (1)")
      ->check(counts);
  command.add_flag("--all", arguments.all_rows, "List every tiling");
}

}  // namespace

Command add_model(CLI::App& app) {
  auto arguments = std::make_shared<ModelArguments>();
  CLI::App* command = app.add_subcommand(
      "model", "Predict a stencil's traffic or a GEMM tile's speed, without a GPU");
  command->require_subcommand(1, 1);
  CLI::App& stencil = add_model_kind(
      *command, "stencil", "Least and predicted traffic, the cliff, and the split that avoids it",
      *arguments);
  add_stencil_model_options(stencil, *arguments);
  add_gemm_model_options(
      add_model_kind(*command, "gemm", "Bytes in flight, the binding limit, and the best tile",
                     *arguments),
      *arguments);
  return {command, [arguments, stencil = &stencil] {
            const auto style = report::Style::for_descriptor(STDOUT_FILENO);
            print_result(stencil->parsed() ? stencil_report(*arguments, style)
                                           : gemm_report(*arguments, style));
            return 0;
          }};
}

}  // namespace memroof::cli
