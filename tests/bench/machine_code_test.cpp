// The CDNA kernels as Clang compiles them for each chip. Mnemonics are those of AMD's ISA guides.

#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "bench/opencl/sources.hpp"
#include "bench/reference/gemm_tiles.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "model/gemm/prediction.hpp"

namespace memroof::bench::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

struct Chip {
  std::string arch, board;
  int compute_units, dies, lds_bytes;
  std::string fp16_instruction, bf16_instruction;
  std::string nontemporal;  // the modifier of such a load or store
};

std::ostream& operator<<(std::ostream& out, const Chip& chip) { return out << chip.arch; }

struct Code {
  std::string text;  // from the kernel's first instruction to its last remark

  [[nodiscard]] int figure(const std::string& name) const {
    return std::stoi(text.substr(text.find("; " + name + ": ") + name.size() + 4));
  }

  [[nodiscard]] std::vector<std::string> lines_with(std::string_view part) const {
    std::vector<std::string> found;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      if (line.find(part) != std::string::npos) found.push_back(line);
    }
    return found;
  }
};

class MachineCode : public testing::TestWithParam<Chip> {
 protected:
  void SetUp() override {
    for (const char* name : {"clang-22", "clang-21", "clang-20", "clang-19"}) {
      const auto asked = harness::run({"env", name, "--target=amdgcn-amd-amdhsa", "-nogpulib",
                                       "-mcpu=" + GetParam().arch, "-xcl", "-E", "/dev/null"});
      if (asked.status != 0) continue;
      compiler_ = name;
      return;
    }
    GTEST_SKIP() << "no Clang here knows " << GetParam().arch;
  }

  [[nodiscard]] Code compiled(const opencl::Source& source, const std::string& kernel) const {
    std::vector<std::string> command{compiler_, "-include",
                                     harness::source_path("tests/bench/amdgcn_library.cl")};
    std::istringstream words(fmt::format(
        "-xcl -O3 -S -o - --target=amdgcn-amd-amdhsa -nogpulib -mcpu={} -DTHREADS={} {}",
        GetParam().arch, block_threads, source.definitions));
    for (std::string word; words >> word;) command.push_back(word);
    for (const std::string& file : source.files) {
      if (file != source.files.back()) command.emplace_back("-include");
      command.push_back(harness::source_path("src/bench/opencl/kernels/" + file));
    }
    const harness::Outcome outcome = harness::run(command);
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    const std::size_t start = outcome.out.find("\n" + kernel + ":");
    const std::size_t end = outcome.out.find("; WaveLimiterHint", start);
    Code code{outcome.out.substr(start, end - start)};
    EXPECT_EQ(code.figure("ScratchSize"), 0) << source.definitions;
    EXPECT_THAT(code.text, Not(HasSubstr("s_swappc"))) << "it calls a function";
    return code;
  }

  // A SIMD has 512 registers for each lane, and takes one wave of each work-group.
  void check_gemm(Element type, const GemmTile& tile, double resident_workgroups) const {
    const Chip& chip = GetParam();
    const auto source = opencl::gemm_source(matrix_instruction(chip.arch, type), tile);
    SCOPED_TRACE(source.definitions);
    const Code code = compiled(source, "skinny_gemm");
    const std::string& wanted =
        type == Element::f16 ? chip.fp16_instruction : chip.bf16_instruction;
    EXPECT_THAT(code.lines_with("v_mfma"), Contains(HasSubstr(wanted)));
    EXPECT_THAT(code.lines_with("global_load"), Each(HasSubstr("global_load_dwordx4")));
    // Each stage is loaded before the loop and in it.
    const int loads = 2 * tile.n * tile.k / 16 / block_threads;
    EXPECT_EQ(std::ssize(code.lines_with(chip.nontemporal)), 2 * tile.stages * loads);
    // The first wait of a stage leaves the later stages in flight. The counter ends at 63.
    int most_in_flight = 0;
    for (const std::string& wait : code.lines_with("vmcnt("))
      most_in_flight = std::max(most_in_flight, std::stoi(wait.substr(wait.find("vmcnt(") + 6)));
    EXPECT_GE(most_in_flight, std::min(62, (tile.stages - 1) * loads));
    EXPECT_LE(resident_workgroups * ((code.figure("TotalNumVgprs") + 7) & ~7), 512);
    EXPECT_LE(resident_workgroups * code.figure("LDSByteSize"), chip.lds_bytes);
  }

 private:
  std::string compiler_;
};

TEST_P(MachineCode, TheModelsTilesHaveTheOccupancyThatItAssumes) {
  const Chip& chip = GetParam();
  const DeviceInfo device{
      .arch = chip.arch, .board_name = chip.board, .compute_units = chip.compute_units};
  const model::Machine machine(devices::resolve({.name = chip.board}), std::nullopt);
  constexpr DataType type = type_of(Element::f16);
  std::set<std::array<int, 5>> seen;
  for (const auto& [m, n, k] : std::vector<GemmShape>{{1, 8192, 8192},
                                                      {8, 4096, 4096},
                                                      {32, 4096, 4096},
                                                      {32, 8192, 8192},
                                                      {32, 28672, 8192},
                                                      {32, 8192, 28672},
                                                      {32, 65536, 8192},
                                                      {64, 8192, 8192}}) {
    const GemmTile tile = reference::modelled_tile(device, {m, n, k}).value();
    const double resident = model::GemmModel({m, n, k, type, type, type}, machine)
                                .predict({tile.m, tile.n, tile.k, tile.stages, tile.split_k})
                                .resident_workgroups;
    if (seen.insert({tile.m, tile.n, tile.k, tile.stages, static_cast<int>(resident)}).second)
      check_gemm(Element::f16, tile, resident);
  }
}

// The model gives each of its two stages 36 KiB of LDS.
TEST_P(MachineCode, ThePublishedTileFits) {
  for (const Element type : {Element::f16, Element::bf16})
    check_gemm(type, {32, 256, 64, 2, 1}, std::max(1, GetParam().lds_bytes / (72 << 10)));
}

TEST_P(MachineCode, TheLaplacianMovesSixteenBytesAtFullOccupancy) {
  for (const Element type : {Element::f64, Element::f32}) {
    const LaplacianJob job{Rung::best, type, {1024, 1024, 1024}, 8, 256, {}, {}, GetParam().dies};
    const Code code = compiled(opencl::laplacian_source(job, true), "laplacian_best");
    // Four rows of its own plane, and two of each neighbour.
    EXPECT_GE(code.lines_with("global_load_dwordx4").size(), 8);
    EXPECT_THAT(code.lines_with("global_store_dwordx4"),
                Contains(HasSubstr(GetParam().nontemporal)).Times(2));
    EXPECT_EQ(code.figure("Occupancy"), 8);
  }
}

TEST_P(MachineCode, TheMatrixCeilingsLoopOverInstructionsOfTheDepthThatIsCounted) {
  for (const MatrixInstruction& instruction : matrix_instructions) {
    if (instruction.arch != GetParam().arch) continue;
    SCOPED_TRACE(instruction.builtin);
    const Code code = compiled(opencl::matrix_source(instruction), "matrix_chains");
    const std::size_t start = code.text.find("Inner Loop Header");
    const Code loop{code.text.substr(start, code.text.find("s_cbranch", start) - start)};
    const auto products = loop.lines_with("v_mfma");
    EXPECT_THAT(products, Each(ContainsRegex(fmt::format("_16x16x{}[^0-9]", instruction.depth()))));
    EXPECT_GE(products.size(), matrix_chains);
    EXPECT_THAT(loop.text, Not(ContainsRegex("global_load|v_accvgpr")));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Cdna, MachineCode,
    testing::Values(Chip{"gfx90a", "AMD Instinct MI210", 104, 1, 64 << 10, "v_mfma_f32_16x16x16f16",
                         "v_mfma_f32_16x16x16bf16_1k", " slc"},
                    Chip{"gfx942", "AMD Instinct MI300X", 304, 8, 64 << 10,
                         "v_mfma_f32_16x16x16_f16", "v_mfma_f32_16x16x16_bf16", " nt"},
                    Chip{"gfx950", "AMD Instinct MI355X", 256, 8, 160 << 10,
                         "v_mfma_f32_16x16x32_f16", "v_mfma_f32_16x16x32_bf16", " nt"}));

}  // namespace
}  // namespace memroof::bench::test
