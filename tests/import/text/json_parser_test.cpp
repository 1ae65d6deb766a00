#include "import/text/json_parser.hpp"

#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/user_error.hpp"
#include "import/text/json_stream.hpp"

namespace memroof::import::text::json_parser_test {

using testing::HasSubstr;

// The texts of the field "a" of a file's root.
std::vector<std::string> texts_of(const std::string& document) {
  const harness::TempFolder folder;
  std::vector<std::string> texts;
  const auto take = [&](const JsonRecord& record) {
    for (const auto* field : record.all("a")) texts.push_back(field->text);
  };
  read_json_sections(folder.write("a.json", document), std::array{JsonSection{"", take}});
  return texts;
}

std::string fault_of(const std::string& document) {
  return harness::user_error_of([&] { texts_of(document); });
}

TEST(JsonParser, ATokenMayLieAcrossBlocksOfTheFile) {
  // 17 bytes, which is prime: in 17 blocks of any power of two, each byte ends one.
  const std::string item = "\"\\u00e9\xe2\x82\xac\\ttab\",";
  ASSERT_EQ(item.size(), 17);
  std::string document = "\xef\xbb\xbf{\"a\": [";
  for (int count = 0; count < 70'000; ++count) document += item;
  const auto texts = texts_of(document + "\"end\"]}");
  EXPECT_EQ(std::ranges::count(texts, "\u00e9\u20ac\ttab"), 70'000);
  EXPECT_EQ(texts.back(), "end");
}

TEST(JsonParser, AFaultIsPlacedHoweverFarIntoTheFile) {
  for (const std::size_t rows : {0, 1, 40'000}) {
    std::string start = "{\"a\": [\n";
    for (std::size_t row = 0; row < rows; ++row) start += "  1,\r\n";
    const std::string line = "line " + std::to_string(rows + 2);
    EXPECT_THAT(fault_of(start + "  1 2]}"), HasSubstr(line + ", column 5: missing a comma"));
    EXPECT_THAT(fault_of(start + "\"ab\xe9 cd\"]}"),
                HasSubstr(line + ", column 4: a text is not UTF-8"));
    EXPECT_THAT(fault_of(start + std::string(200'000, ' ') + "?]}"),
                HasSubstr(line + ", column 200001: invalid value"));
  }
}

TEST(JsonParser, ADocumentCutAnywhereIsCalledCutOff) {
  const std::string whole = R"({"a": [true, null, -1.5e+3, "x\n\ud83d\ude00", {}]})";
  EXPECT_EQ(texts_of(whole).back(), "x\n\U0001f600");
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THAT(fault_of(whole.substr(0, size)), HasSubstr("cut off")) << size;
}

TEST(JsonParser, HalfOfASurrogatePairIsRefused) {
  EXPECT_THAT(fault_of(R"({"a": "\udce9"})"), HasSubstr("column 14: the text that ends there"));
  EXPECT_THAT(fault_of(R"({"a": "\ud83d x"})"), HasSubstr("surrogate pair"));
  EXPECT_THAT(texts_of(R"({"a": "\ud7a3"})"), testing::ElementsAre("\ud7a3"));
}

TEST(JsonParser, NumbersKeepAllTheirBits) {
  EXPECT_EQ(JsonNumber{"9007199254740993"}.integer(), (std::int64_t{1} << 53) + 1);
  EXPECT_EQ(JsonNumber{"-12"}.integer(), -12);
  EXPECT_EQ(JsonNumber{"18446744073709551615"}.integer(), -1);
  EXPECT_EQ(JsonNumber{"18446744073709551616"}.integer(), std::nullopt);
  EXPECT_EQ(JsonNumber{"18446744073709551616"}.value(), 0x1p64);
  EXPECT_EQ(JsonNumber{"2.5e1"}.integer(), std::nullopt);
  EXPECT_EQ(JsonNumber{"2.5e1"}.value(), 25);
  EXPECT_EQ(JsonNumber{"1000e308"}.value(), std::nullopt);
}

}  // namespace memroof::import::text::json_parser_test
