#include "command_line.hpp"

namespace memroof::model::command_tests {

TEST(ModelCommand, PredictsTheCliffAndItsRemedy) {
  const json large = json_of("model stencil --size 1024,1024,1024 --type f64 --device mi250x");
  EXPECT_EQ(large["needed_read_bytes"], 8589836416);
  EXPECT_EQ(large["needed_write_bytes"], 8539701184);
  EXPECT_EQ(large["predicted_read_bytes"], 3 * 8589836416);
  EXPECT_EQ(large["least_split"], 4);
  for (const char* size :
       {"1024", "1024x1024X1024", "1024^3", "1_024, 1024, 1024", "1024 1024  1024"}) {
    EXPECT_EQ(json_of("model stencil --type Double --device MI250X --size", {size}), large) << size;
  }
  EXPECT_GT(json_of("model stencil --size 1024 --device mi250x --split 4 --nontemporal")
                ["fetch_efficiency_pct"],
            99);

  const json unknown = json_of("model stencil --size 64,64");
  EXPECT_TRUE(unknown["predicted_read_bytes"].is_null());
  EXPECT_THAT(unknown["unknown"]["predicted_read_bytes"], HasSubstr("--device"));
  EXPECT_EQ(json_of("model stencil --size 64 --device h100")["predicted_read_bytes"], 0);
}

TEST(ModelCommand, NamesTheLimitOfATile) {
  const std::string gemm = "model gemm --m 32 --n 65536 --k 8192 --device mi355x";
  const json tile = json_of(gemm + " --tile 32,256,64");
  EXPECT_NEAR(tile["tcp_efficiency_pct"], 88.9, 0.05);
  EXPECT_EQ(tile["workgroups"], 256);
  EXPECT_EQ(tile["limit"], "l1");
  EXPECT_EQ(json_of(gemm)["tile"], tile["tile"]);  // AMD's own choice for this shape
  EXPECT_EQ(json_of(gemm + " --tile 32,256,64 --split-k 2")["workgroups"], 512);
  EXPECT_EQ(json_of(gemm + " --weight-type int4")["needed_read_bytes"],
            32 * 8192 * 2 + 65536 * 8192 / 2);
  EXPECT_THAT(memroof(gemm + " --tile 32,256,32").out, HasSubstr("loads only 8 bytes"));
}

TEST(ModelCommand, RefusesWhatCannotBe) {
  const std::string gemm = "gemm --m 32 --n 8192 --k 8192 --device mi355x ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"stencil --size 0,8,8", "above zero"},
      {"stencil --size 1,024,512", "thousands separators"},
      {"stencil --size 99999999999999999999", "too large"},
      {"stencil --size 4294967296", "too large"},
      {"stencil --size 8,8,8,8", "two or three extents"},
      {"stencil --size 8 --radius 4", "no interior"},
      {"stencil --size 8 --split 7", "1 to 6 ways"},
      {"stencil --size 8 --type f65", "'f65' is not a type"},
      {"stencil --size 8 --cache 0", "--cache"},
      {"gemm --m 0 --n 8 --k 8 --device h100", "--m takes whole numbers above zero"},
      {"gemm --m 8 --n 4294967296 --k 4294967296 --device h100", "too large"},
      {"gemm --m 8 --n 8 --k 8", "Give --device"},
      {gemm + "--tile 32,256", "M,N,K"},
      {gemm + "--tile 32,256,64 --stages 5", "needs 180 KiB of LDS"},
      {gemm + "--tile 512,512,16", "registers"},
      {gemm + "--tile 32,32,512 --split-k 17", "only 16 tiles"},
      {gemm + "--latency 600", "its unit"}};
  for (const auto& [line, message] : cases) expect_refusal(memroof("model " + line), message);
}

}  // namespace memroof::model::command_tests
