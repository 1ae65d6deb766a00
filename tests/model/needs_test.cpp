#include "command_line.hpp"

namespace memroof::model::command_tests {

// The first kernel of AMD's Laplacian series as published: 2,014 MB read and 1,064 MB written, in
// KiB, in 2.64172 ms.
constexpr std::string_view published_laplacian =
    "Index,KernelName,gpu-id,pid,grd,wgr,BeginNs,EndNs,FETCH_SIZE,WRITE_SIZE\n"
    "0,laplacian_kernel,0,7,134217728,256,1000,2642720,1966796.875,1039062.5\n";
constexpr std::string_view laplacian_rule =
    "[[kernel]]\nmatch = \"laplacian\"\nstencil = { size = [512, 512, 512], type = \"f64\" }\n";

class Needs : public testing::Test {
 protected:
  Words with(std::string_view rules, const std::string& input = "") {
    return {"--needs", folder.write("needs.toml", rules),
            input.empty() ? folder.write("results.csv", published_laplacian).string() : input};
  }

  // Each operator's kernels run for these microseconds. Returns the folder.
  struct Operator {
    std::string name, inputs;
    std::vector<int> kernel_us{1};
  };
  std::string trace_of(const std::vector<Operator>& operators) {
    std::string activity =
        "pid,kind,start_ns,end_ns,stream,bytes,name,correlation,grid_x,grid_y,grid_z\n";
    std::string host = "pid,span,start_ns,end_ns,thread,correlation,name,inputs\n";
    int id = 0;
    for (const Operator& each : operators) {
      const int start = 100'000 * (id + 1);
      for (const int us : each.kernel_us) {
        const int at = 100'000 * ++id;
        const auto times = [](int from, int length) {
          return std::to_string(from) + "," + std::to_string(from + length);
        };
        activity += "1,kernel," + times(at, 1000 * us) + ",7,,k" + std::to_string(id) + "_," +
                    std::to_string(id) + ",8,1,1\n";
        host +=
            "1,api," + times(start + 1, 1) + ",1," + std::to_string(id) + ",cudaLaunchKernel,\n";
        host += "1,operator," + times(start, 10) + ",1," + std::to_string(id) + "," + each.name +
                ",\"" + each.inputs + "\"\n";
      }
    }
    folder.write("trace/host.csv", host + "1,range,100000,100010,1,0,first,\n");
    return folder.write("trace/activity.csv", activity).parent_path();
  }

  TempFolder folder;
};

TEST_F(Needs, ADirectionThatIsLeftOutIsUnknownAndNotWasted) {
  const Words words = with("[[kernel]]\nmatch = \"laplacian\"\nwrite_bytes = 532e6\n");
  const json efficiency = json_of("analyze --device mi250x", words)["kernels"][0]["efficiency"];
  EXPECT_TRUE(efficiency["needed_read_bytes"].is_null());
  EXPECT_NEAR(efficiency["write_efficiency_pct"], 50, 0.01);
  EXPECT_NEAR(efficiency["traffic_reduction_pct"], 100.0 * 532 / (2014 + 1064), 0.01);
}

TEST_F(Needs, KeepsTheTwoGapsApart) {
  const json kernel = json_of("analyze --device mi250x", with(laplacian_rule))["kernels"][0];
  const json& efficiency = kernel["efficiency"];
  EXPECT_NEAR(efficiency["effective_bytes_per_s"], 808.148e9, 0.001e9);
  EXPECT_NEAR(efficiency["effective_pct_of_peak"], 49.3, 0.05);
  EXPECT_NEAR(efficiency["fetch_efficiency_pct"], 53.3, 0.05);
  EXPECT_NEAR(efficiency["write_efficiency_pct"], 99.7, 0.05);
  EXPECT_NEAR(efficiency["traffic_reduction_pct"], 30.6, 0.05);
  EXPECT_NEAR(efficiency["speedup_from_traffic"], 1.44, 0.005);
  EXPECT_NEAR(efficiency["target_bytes_per_s"], 1165.1e9, 0.1e9);
  EXPECT_NEAR(efficiency["target_pct_of_peak"], 71.1, 0.05);
  EXPECT_NEAR(efficiency["speedup_from_saturation"], 90 / 71.1, 0.005);
  EXPECT_EQ(kernel["findings"][0]["id"], "excess-traffic");
  EXPECT_THAT(kernel["findings"][0]["text"], HasSubstr("planes only just fit in L2"));
  EXPECT_NEAR(kernel["findings"][0]["saving_ns"], 0.3064 * 2641720, 200);

  const std::string text = memroof("analyze --device mi250x", with(laplacian_rule)).out;
  for (const char* part : {"30.6%", "1.44x", "808 GB/s", "1,165", "71%", "not a limit"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST_F(Needs, ExplainsTheRealLaplacian) {
  REQUIRE_CORPUS();
  const json report = json_of(
      "analyze", with(laplacian_rule, harness::corpus_path("amd/mi250-laplacian-rocprofv1")));
  const json& efficiency = kernel_named(report, "laplacian")["efficiency"];
  EXPECT_NEAR(efficiency["effective_bytes_per_s"], 808e9, 0.5e9);
  EXPECT_NEAR(efficiency["traffic_reduction_pct"], 31.1, 0.05);
  EXPECT_NEAR(efficiency["speedup_from_traffic"], 1.45, 0.005);
  EXPECT_NEAR(efficiency["target_bytes_per_s"], 1171e9, 0.5e9);
}

TEST_F(Needs, TakesAFileAsPeopleTypeIt) {
  const std::vector<std::pair<std::string, double>> cases{
      {"\xEF\xBB\xBFversion = 1\r\n[Kernel]\r\nMatch = 'lap.*_k'\r\nstencil = { size = "
       "'512x512x512', type = 'Double' }\r\n",
       2134900800},
      {"[[kernels]]\nmatch = 'lap'\ngrid = 524288\n[kernels.stencil]\nsize = 512\ntype = 'fp64'",
       2134900800},
      {"[[kernel]]\nmatch = 'lap'\nread-bytes = '1 GiB'\nWrite_Bytes = 1e9", 2073741824},
      {"[[kernel]]\nmatch = 'lap'\nbytes = '2,000,000,000'", 2e9},
      {"[[kernel]]\nmatch = 'lap'\nbytes = 1\n[[kernel]]\nmatch = 'lap'\ngrid = [524288, 1]\nbytes "
       "= 2",
       2},
      {"[[kernel]]\nmatch = 'lap'\ngemm = { M = 32, n = 1000, k = 100, type = 'bf16', weight_type "
       "= 'int4', output_type = 'f32' }",
       6400 + 50000 + 128000}};
  for (const auto& [rules, bytes] : cases) {
    EXPECT_EQ(json_of("analyze", with(rules))["kernels"][0]["efficiency"]["needed_bytes"], bytes)
        << rules;
  }
}

TEST_F(Needs, NamesTheLineOfAFault) {
  const std::string rule = "[[kernel]]\nmatch = 'lap'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no [[kernel]] or [[step]] rule"},
      {"version = 2\nnew = 1", "Update memroof"},
      {rule + "bytes = 4 GB", "needs.toml:3"},
      {rule + "raed_bytes = 1", "needs.toml:3: a kernel has no key 'raed_bytes'"},
      {rule + "bytes = -1", "needs.toml:3: bytes"},
      {rule + "bytes = '1,5 GB'", "needs.toml:3: bytes"},
      {rule + "bytes = 0", "more than zero"},
      {rule + "bytes = 1\nread_bytes = 1", "exactly one of"},
      {rule + "stencil = { size = [0, 8], type = 'f32' }", "needs.toml:3: size"},
      {rule + "stencil = { size = 1e15, type = 'f32' }", "too large"},
      {rule + "gemm = { m = 1, n = 2, k = 3 }", "lacks 'type'"},
      {rule + "gemm = { m = 0, n = 2, k = 3, type = 'f16' }", "above zero"},
      {"[[kernel]]\nmatch = 'jacobi('\nbytes = 1", "needs.toml:1: 'jacobi(' matches no kernel"},
      {rule + "grid = 5\nbytes = 1", "are [524288, 1, 1]"},
      {"[[step]]\nrange = 'decode'\nbytes = 1", "matches no NVTX or ROCTx range"}};
  for (const auto& [rules, message] : cases)
    expect_refusal(memroof("analyze", with(rules)), message);
}

TEST_F(Needs, WarnsOfRulesThatCannotBeRight) {
  const json report = json_of(
      "analyze --device mi250x",
      with("[[kernel]]\nmatch = 'lap'\nbytes = '8 GB'\n[[kernel]]\nmatch = 'no'\nbytes = 1"));
  EXPECT_THAT(ids_in(report["warnings"]),
              testing::IsSupersetOf({"needs-unmatched", "needs-overstated"}));
  EXPECT_TRUE(report["kernels"][0]["efficiency"]["speedup_from_traffic"].is_null());
}

TEST_F(Needs, PutsDeclaredFlopsOnTheRoofline) {
  const json kernel = json_of("analyze --device mi250x",
                              with(std::string(laplacian_rule) + "flops = 6.156e10"))["kernels"][0];
  EXPECT_EQ(kernel["flops"]["method"], "declared");
  EXPECT_NEAR(kernel["intensity"]["hbm"], 20, 1e-6);
  EXPECT_EQ(kernel["bound"], "compute");  // 23.3 of 23.9 TFLOP/s
}

TEST_F(Needs, CoversStepsAndRanges) {
  // examples/decode.py reads 4,026,531,840 bytes of weights and cache in a step.
  const json step =
      json_of("analyze", with("[[step]]\nread_bytes = 4_026_531_840",
                              harness::source_path("examples/decode.memroof")))["steps"][0];
  EXPECT_NEAR(step["efficiency"]["fetch_efficiency_pct"], 100, 1);

  const json report =
      json_of("analyze --device h100", with("[[kernel]]\nmatch = 'k'\nrange = 'first'\nbytes = "
                                            "5000\n[[step]]\nrange = 'first'\nbytes = 7000",
                                            trace_of({{"a", ""}, {"b", ""}})));
  EXPECT_EQ(kernel_named(report, "k1_")["efficiency"]["effective_bytes_per_s"], 5e9);
  EXPECT_TRUE(kernel_named(report, "k2_")["efficiency"]["needed_bytes"].is_null());
  EXPECT_EQ(report["steps"][0]["efficiency"]["effective_bytes_per_s"], 7e9);
  EXPECT_THAT(ids_in(report["warnings"]), Contains("needs-fit-in-cache"));
}

TEST_F(Needs, FollowFromOperatorShapes) {
  struct Case {
    Operator call;
    json read_bytes, write_bytes, flops;
  };
  const std::string qkv =
      "bf16[1,10,8,64]; bf16[1,10,2,64]; bf16[1,10,2,64]; ; ; scalar=10; scalar=10; scalar=0.; ";
  const std::string convolved =
      "f32[2,8,5,5]; f32[2,4,10,10]; f32[8,4,3,3]; scalar=[8]; scalar=[2, 2]; scalar=[1, 1]; "
      "scalar=[1, 1]; scalar=False; scalar=[0, 0]; scalar=1; ";
  const std::vector<Case> cases{
      {{"aten::addmm", "bf16[30]; bf16[10,20]; bf16[20,30]; scalar=1; scalar=1"},
       60 + 400 + 1200,
       600,
       12000},
      {{"aten::mm", "f32[10,20]; f32[20,30]; f32[10,30]"}, 800 + 2400, 1200, 12000},
      {{"aten::bmm", "f16[4,10,20]; f16[4,20,30]{0,30,1}"}, 1600 + 1200, 2400, 48000},
      {{"aten::_flash_attention_forward", qkv + "scalar=False"},
       10240 + 2 * 2560,
       10240,
       4 * 8 * 100 * 64},
      {{"aten::_flash_attention_forward", qkv + "scalar=True"},
       10240 + 2 * 2560,
       10240,
       4 * 8 * 55 * 64},
      {{"aten::add", "bf16[10,1]; f32[20]; scalar=1"}, 20 + 80, 800, nullptr},
      {{"aten::mul_", "bf16[10]; f32[10]"}, 60, 20, nullptr},
      {{"aten::eq", "i64[10]; scalar=1"}, 80, 10, nullptr},
      {{"aten::copy_", "f32[10]; bf16[10]; scalar=False"}, 20, 40, nullptr},
      {{"aten::native_layer_norm", "bf16[10,20]; scalar=[20]; bf16[20]; bf16[20]; scalar=1e-5"},
       480,
       400,
       nullptr},
      // The result is 2 x 8 x 5 x 5, and each of its elements takes 4 x 3 x 3 products.
      {{"aten::cudnn_convolution",
        "f32[2,4,10,10]; f32[8,4,3,3]; scalar=[1, 1]; scalar=[2, 2]; scalar=[1, 1]; scalar=1"},
       3200 + 1152,
       1600,
       2 * 400 * 36},
      {{"aten::miopen_convolution",
        "f32[2,4,10,10]; f32[8,4,1,1]; f32[8]; scalar=[0, 0]; scalar=[2, 2]; scalar=[1, 1]"},
       3200 / 4 + 128 + 32,
       1600,
       2 * 400 * 4},
      {{"aten::convolution_backward", convolved + "scalar=[False, True, True]"},
       1600 + 3200,
       1152,
       2 * 400 * 36},
      {{"aten::convolution_backward", convolved + "scalar=[True, True, True]"},
       nullptr,
       nullptr,
       nullptr},
      {{"aten::_flash_attention_backward",
        "bf16[1,10,8,64]; bf16[1,10,8,64]; bf16[1,10,2,64]; bf16[1,10,2,64]; bf16[1,10,8,64]; "
        "f32[1,8,10]; ; ; scalar=10; scalar=10; scalar=0.; scalar=False"},
       3 * 10240 + 2 * 2560 + 320,
       10240 + 2 * 2560,
       10 * 8 * 100 * 64},
      {{"aten::mm", "f32[10,20]; f32[21,30]"}, nullptr, nullptr, nullptr},
      {{"aten::sort", "f32[10]"}, nullptr, nullptr, nullptr}};
  std::vector<Operator> calls;
  calls.reserve(cases.size() + 1);
  for (const Case& each : cases) calls.push_back(each.call);
  calls.push_back({"aten::mm", "f32[10,20]; f32[20,30]", {3, 1}});
  const json report = json_of("analyze", {trace_of(calls)});
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const json& kernel = kernel_named(report, "k" + std::to_string(i + 1) + "_");
    EXPECT_EQ(kernel["efficiency"].value("needed_read_bytes", json()), cases[i].read_bytes) << i;
    EXPECT_EQ(kernel["efficiency"].value("needed_write_bytes", json()), cases[i].write_bytes) << i;
    EXPECT_EQ(kernel["flops"]["total"], cases[i].flops) << i;
  }
  // An operator's two kernels need its bytes once, and take its time together.
  EXPECT_EQ(kernel_named(report, "k18_")["efficiency"]["effective_bytes_per_s"], 1.1e9);
  EXPECT_TRUE(kernel_named(report, "k19_")["efficiency"]["needed_bytes"].is_null());
}

}  // namespace memroof::model::command_tests
