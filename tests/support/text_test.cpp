#include "support/text.hpp"

#include <gtest/gtest.h>

#include "support/demangle.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/spreadsheet.hpp"

namespace memroof::support {

TEST(Text, SpellsOutControlCharactersAndKeepsOtherText) {
  EXPECT_EQ(printable("a\x1b[2J\n"), "a\\x1b[2J\\x0a");
  EXPECT_EQ(printable("\xc2\x9bm"), "\\x9bm");
  EXPECT_EQ(printable("größe µ"), "größe µ");
}

TEST(Text, SpellsOutBrokenUtf8AndWhatReversesALine) {
  EXPECT_EQ(printable("a\x9b"
                      "2J"),
            "a\\x9b2J");
  EXPECT_EQ(printable("\xc0\x9b \xed\xa0\x80 \xe2\x82"), "\\xc0\\x9b \\xed\\xa0\\x80 \\xe2\\x82");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
  EXPECT_EQ(printable("€ 核 🚀"), "€ 核 🚀");
}

TEST(Text, WrapsAtSpaces) {
  const std::vector<std::string> expected{"one two", "overlongword", "x"};
  EXPECT_EQ(wrapped("one two overlongword  x", 7), expected);
}

TEST(Pattern, SearchesVeryLongNames) {
  EXPECT_TRUE(Pattern("(a|b)*gemm").found_in(std::string(200'000, 'a') + "gemm<8>"));
  EXPECT_FALSE(Pattern("^gemm").found_in("sgemm"));
  EXPECT_THROW(Pattern("kernel("), UserError);
}

TEST(Spreadsheet, FormulasStayTextAndComeBack) {
  EXPECT_EQ(text_cell("copy"), "copy");
  EXPECT_EQ(text_cell("f(a, \"b\")"), "\"f(a, \"\"b\"\")\"");
  EXPECT_EQ(text_cell("=1+1"), "'=1+1");
  EXPECT_EQ(text_cell("@A1,B1"), "\"'@A1,B1\"");
  for (const char* text : {"=1", "'=1", "''-1", "'quoted'", "'", ""})
    EXPECT_EQ(cell_text(text_cell(text)), text);
}

TEST(Demangle, ChangesOnlySymbols) {
  EXPECT_EQ(demangled("_Z5scalePfi"), "scale(float*, int)");
  EXPECT_EQ(demangled("f"), "f");
  EXPECT_EQ(demangled("_Z5sca"), "_Z5sca");
}

}  // namespace memroof::support
