#include "import/text/table.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/user_error.hpp"

namespace memroof::import::text::table_test {

using testing::HasSubstr;

// The rows as "name=size;", or the error.
std::string rows_of(const std::string& content, TableOptions options = {}) {
  const harness::TempFolder folder;
  options.required = {"kernel_name", "size"};
  std::string rows;
  const auto error = harness::user_error_of([&] {
    Table table(folder.write("t.csv", content), options);
    while (table.next_row()) {
      rows += fmt::format("{}={};", table.text(table.column("kernel_name")),
                          table.number(table.column("size")).value_or(-1));
    }
  });
  return error == harness::no_error ? rows : error;
}

TEST(Table, ReadsAFileHoweverItWasSaved) {
  for (const char* content : {
           "kernel_name,size\n\"f(a, b)\",1234.5\ng,2\n",
           "\xef\xbb\xbfkernel_name,size\r\n\"f(a, b)\",1234.5\r\ng,2",
           "kernel_name,size\r\"f(a, b)\",1234.5\rg,2\r",
           "KERNEL NAME;Size\nf(a, b);1.234,5\ng;2\n",
           "size\tkernel-name\n1 234,5\t\"f(a, b)\"\n2\tg\n",
           "\"kernel_name\",\"size\"\n\"f(a, b)\",\"1,234.50\"\n\"g\",\"2\"\n",
           "A 5\" title, with size\n\nsep=,\nkernel_name,size\n\"f(a, b)\",1234.5\ng,2\n```\n",
           "kernel_name , size,,\n,,,\n \"f(a, b)\" , 1234.5 ,,\n\ng,2,\n",
           "x,kernel_name,size\n\"two\nlines\",\"f(a, b)\",1234.5\nx,kernel_name,size\n,g,2\n",
       }) {
    EXPECT_EQ(rows_of(content), "f(a, b)=1234.5;g=2;") << content;
  }
}

TEST(Table, QuotesMayHoldSeparatorsQuotesAndLineEnds) {
  EXPECT_EQ(rows_of("kernel_name,size\n\"a\"\",\"\"b\",1\n\"c,\nd\",2\n5\" e,3\n"),
            "a\",\"b=1;c,\nd=2;5\" e=3;");
}

TEST(Table, AbsentValuesAreNotZero) {
  EXPECT_EQ(rows_of("kernel_name,size\na,\nb,N/A\nc,nan\nd,0\n"), "a=-1;b=-1;c=-1;d=0;");
}

TEST(Table, AnyNumberInTheFileSettlesTheDecimalMark) {
  EXPECT_EQ(rows_of("kernel_name;size\na;1.234\nb;0,5\n"), "a=1234;b=0.5;");
  EXPECT_EQ(rows_of("kernel_name;size\na;1.234\nb;0.5\n"), "a=1.234;b=0.5;");
  EXPECT_EQ(rows_of("kernel_name;size;other\na;1,234;1\nb;7;1,000,000\n"), "a=1234;b=7;");
  EXPECT_EQ(rows_of("kernel_name,size\na,1.234\n"), "a=1.234;");
  EXPECT_EQ(rows_of("kernel_name,size\na,\"1.234\"\n", {.three_digits_are_grouped = true}),
            "a=1234;");
}

TEST(Table, AnAmbiguousOrMixedNumberIsNeverGuessed) {
  EXPECT_THAT(rows_of("kernel_name;size\na;7\nb;1.234\n"),
              HasSubstr("t.csv:3: '1.234' in column size may be a fraction or"));
  EXPECT_THAT(rows_of("kernel_name,size\na,\"1,234\"\n"), HasSubstr("may be a fraction or"));
  EXPECT_THAT(rows_of("kernel_name;size\na;0.5\nb;0,5\n"),
              HasSubstr("t.csv:3: '0,5' in column size does not fit"));
  EXPECT_THAT(rows_of("kernel_name,size\na,12 MB\n"),
              HasSubstr("t.csv:2: '12 MB' in column size is not a number"));
}

TEST(Table, ARowOfTheWrongLengthIsNamed) {
  EXPECT_THAT(rows_of("kernel_name,size\n\nf(a, b),1\n"),
              HasSubstr("t.csv:3: the row has 3 fields where the header has 2"));
  EXPECT_THAT(rows_of("kernel_name,size\na\nb,1\n"),
              HasSubstr("t.csv:2: the row has 1 field where"));
  EXPECT_EQ(rows_of("kernel_name,size,rule\na,1\n", {.rows_may_end_after = "size"}), "a=1;");
}

TEST(Table, SpareSeparatorsDoNotHideAShift) {
  EXPECT_THAT(rows_of("kernel_name,size,remark\na,7,\nb,1,234,\n"),
              HasSubstr("t.csv:3: the row has 4 fields where line 2 has 3"));
  EXPECT_THAT(rows_of("kernel_name,size,remark\nb,1,234,\na,7,x\n"),
              HasSubstr("t.csv:3: the row has 3 fields where line 2 has 4"));
  EXPECT_THAT(rows_of("kernel_name,size,id,\na,7,1,\nb,2,\n"), HasSubstr("may be shifted"));
}

TEST(Table, ALostQuoteDoesNotSwallowTheNextRow) {
  EXPECT_THAT(rows_of("kernel_name,size\n\"f(a, b),1\n\"g(a, b)\",2\n"),
              HasSubstr("t.csv:2: a quote opens and never closes"));
}

TEST(Table, AVersionInAnotherColumnDoesNotSettleTheDecimalMark) {
  EXPECT_EQ(rows_of("kernel_name;rocm;size\na;5.7;1.234\nb;5.7;1.000.000\n"), "a=1234;b=1000000;");
  EXPECT_THAT(rows_of("kernel_name;rocm;size;share\na;5.7;1.234;0,5\n"),
              HasSubstr("may be a fraction"));
  EXPECT_EQ(rows_of("kernel_name,size\na,666.112\n", {.three_digits_are_grouped = true}),
            "a=666.112;");
}

TEST(Table, ACountInThousandsIsNotRoundedToOne) {
  const harness::TempFolder folder;
  Table table(folder.write("t.csv", "share;bytes\n0.5;1.234\n"), {.required = {"bytes"}});
  ASSERT_TRUE(table.next_row());
  EXPECT_THAT(harness::user_error_of([&] { table.integer(table.column("bytes")); }),
              HasSubstr("t.csv:2: '1.234' in column bytes is not a whole number"));
}

TEST(Table, ACutOffFileIsNamedAsSuch) {
  EXPECT_THAT(rows_of("kernel_name,size\na,1\nb"), HasSubstr("t.csv:3: the file is cut off"));
  EXPECT_THAT(rows_of("kernel_name,size\na,1\nb,\"2"),
              HasSubstr("t.csv:3: a quote opens and never closes"));
  EXPECT_THAT(rows_of("kernel_name,si"), HasSubstr("no line names the columns kernel_name, size"));
}

TEST(Table, LinesMayBeLongUpToAStatedLimit) {
  const std::string name(1'000'000, 'k');
  EXPECT_TRUE(rows_of("kernel_name,size\n\"" + name + "\",1\n" + name + ",2\n") ==
              name + "=1;" + name + "=2;");
  EXPECT_THAT(rows_of("kernel_name,size\n" + std::string(17 << 20, 'k')),
              HasSubstr("t.csv:2: the line is longer than the limit of 16 MiB"));
}

TEST(Table, RecognisesColumnsOnlyOnOneLine) {
  EXPECT_TRUE(has_columns({.head = "title\r\nA;Start NS\r\n"}, {"start_ns", "a"}));
  EXPECT_FALSE(has_columns({.head = "start_ns\na\n"}, {"start_ns", "a"}));
  EXPECT_FALSE(has_columns({.head = "first_start_ns,a\n"}, {"start_ns", "a"}));
}

}  // namespace memroof::import::text::table_test
