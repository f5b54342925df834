#include "input/case_file.hpp"

#include <set>

#include "input/random.hpp"
#include "input/suites.hpp"
#include "support.hpp"

namespace restride::bench {
namespace {

using testing::ElementsAre;

const std::string header = "name,dtype,shape,src_order,dst_order";

std::vector<Case> copies(const std::string& text) {
  return parse_cases(Operation::copy, text, "list.csv");
}

TEST(CaseFile, OrdersListTheFastestAxisFirst) {
  const Case read = copies(header + "\ngrid,f64,2x3x4,0 1 2,2 0 1\n").at(0);
  EXPECT_EQ(read.name, "grid");
  EXPECT_THAT(read.src().strides(), ElementsAre(1, 2, 6));
  EXPECT_THAT(read.dst().strides(), ElementsAre(4, 8, 1));
  EXPECT_EQ(read.bytes_read() + read.bytes_written(), 2 * 24 * 8);
}

TEST(CaseFile, AnAddMovesThreeTimesItsSize) {
  const Case read = parse_cases(Operation::add, "name,dtype,shape\nv,f16,10x3", "").at(0);
  EXPECT_EQ(read.bytes_read() + read.bytes_written(), 3 * 30 * 2);
  EXPECT_THAT(read.dst().strides(), ElementsAre(3, 1));
}

TEST(CaseFile, ASubviewHasItsParentsStrides) {
  const Case read =
      copies(header + ",src_alloc,src_start,src_offset\nbox,f32,2x3,0 1,0 1,5x6,1 2,7").at(0);
  EXPECT_THAT(read.src().strides(), ElementsAre(1, 5));
  EXPECT_EQ(read.src().first_byte(), (7 + 1 + 2 * 5) * 4);
}

TEST(CaseFile, SpreadsheetFormsGiveTheCleanFilesCases) {
  const auto clean = copies(header + "\na b,f32,64x32,0 1,1 0\nv,u8,1024,0,0\n");
  for (const char* text :
       {"\uFEFFname,dtype,shape,src_order,dst_order\r\na b,f32,64x32,0 1,1 0\r\nv,u8,1024,0,0",
        "sep=;\nName;DType;Shape;Src Order;Dst Order\na b;F32;64X32;0,1;1,0\nv;U8;1024,00;0;0\n",
        "My \"cases\n\n\tname\tdtype\tshape\tsrc_order\tdst_order\n\ta b\tf32\t64 x 32\t0 1\t1 0\n"
        "\t\t\n\tv\tu8\t1Ki\t0\t0\t\t\n",
        "shape,\"dtype\",name,dst_order,src_order\r64\u00D732, \"f32\" ,\"a b\",\"1, 0\",0  1\r"
        "# a remark\r1024.0,u8\u00A0,v,0,0\r"}) {
    EXPECT_EQ(copies(text), clean) << text;
  }
}

TEST(CaseFile, ABadRowIsNamedWithItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"x,f33,4,0,0", "dtype: 'f33' is no dtype"},
      {"x,f32,4x0,0 1,0 1", "shape: '4x0' needs extents of 1 or more"},
      {"x,f32,3.36E+07,0,0", "shape: '3.36E+07' is not a whole number"},
      {"x,f32,10.000,0,0", "shape: '10.000' is not a whole number"},
      {"x,f32,4x4,0 0,0 1", "src_order: '0 0' must list each axis"},
      {"x,f32,4x4,0 1", "a copy needs both"},
      {"x,f32,4x4,0,1,1,0", "7 cells under 5 columns"},
      {"x,u8,4294967296x4294967296,0 1,0 1", "the size of u8 4294967296x4294967296 overflows"},
      {"x,u8,99999999999999999999,0,0", "shape: '99999999999999999999' overflows"},
      {"a/b,u8,4,0,0", "name: 'a/b' must be"},
      {"caf\xE9,u8,4,0,0", "name: not UTF-8"},
      {"first,u8,4,0,0", "the name 'first' is taken by line 2"}};
  for (const auto& row : rows) {
    EXPECT_THAT([&] { copies(header + "\r\nfirst,f32,8,0,0\r\n\r\n" + row.first); },
                IsRefusedWith("list.csv, line 4: " + row.second));
  }
}

const std::string strided = "name,dtype,shape,src_strides,dst_strides";

TEST(CaseFile, StridesAreSignedAndStartFromTheLowestElement) {
  const auto cases = copies(strided + ",src_offset,dst_flip\nx,f32,3x4,-8 0,1 5,2,1");
  const Case& read = cases.at(0);
  EXPECT_THAT(read.src().strides(), ElementsAre(-8, 0));
  EXPECT_EQ(read.src().first_byte(), (2 + 16) * 4);
  EXPECT_EQ(read.src().bytes(), (2 + 17) * 4);
  EXPECT_THAT(read.dst().strides(), ElementsAre(1, -5));
  const std::string written = format_cases(Operation::copy, cases);
  EXPECT_THAT(written, testing::HasSubstr(",'-8 0"));
  EXPECT_EQ(copies(written), cases);
}

TEST(CaseFile, FactorsMayBeComplex) {
  const std::string start = strided + ",src_factor,src_conjugate\nx,c64,4,1,1,";
  const Case read = copies(start + "1.5-2i,TRUE").at(0);
  EXPECT_EQ(read.src().factor, std::complex<double>(1.5, -2));
  EXPECT_TRUE(read.src().conjugate);
  EXPECT_THAT([&] { copies(start + "nan"); }, IsRefusedWith("src_factor: 'nan' is not a number"));
}

TEST(CaseFile, BadOperandsAreRefused) {
  const auto refusal = [](const std::string& rest) { return [=] { copies(strided + rest); }; };
  EXPECT_THAT(refusal("\nx,f32,3x4,1,4 1"), IsRefusedWith("a stride for each of the 2 axes"));
  EXPECT_THAT(refusal("\nx,f32,3x4,4 1,3 1"), IsRefusedWith("must not overlap"));
  EXPECT_THAT(refusal("\nx,f32,3,\"1,024\",1"), IsRefusedWith("leading zero"));
  EXPECT_THAT(refusal("\nx,f32,9,9000000000000000000,1"), IsRefusedWith("overflows"));
  EXPECT_THAT(refusal(",src_order\nx,f32,3,1,1,0"), IsRefusedWith("takes the place of"));
  EXPECT_THAT(refusal(",dst_dtype\nx,c64,3,1,1,f32"), IsRefusedWith("does not convert"));
  std::string shape = "1";
  for (int axis = 0; axis < max_rank; ++axis) shape += "x1";
  EXPECT_THAT(refusal("\nx,f32," + shape + ",1,1"), IsRefusedWith("has rank 33"));
}

TEST(CaseFile, ABadHeaderIsRefused) {
  EXPECT_THAT([] { copies("x,f32,4,0,0"); }, IsRefusedWith("no line is a header"));
  EXPECT_THAT([] { copies(header); }, IsRefusedWith("no case follows"));
  EXPECT_THAT([] { copies("name,dtype,shape\nx,f32,4"); }, IsRefusedWith("needs the columns"));
  EXPECT_THAT([] { parse_cases(Operation::add, header, ""); },
              IsRefusedWith("belongs to a list for 'restride-bench copy'"));
  EXPECT_THAT([] { copies(header + ",src_alloc,src_start\nx,f32,4,0,0,5,2"); },
              IsRefusedWith("does not lie within"));
}

TEST(CaseFile, QuotesSurviveWritingAndReading) {
  const auto cases = copies(header + "\n\"a \"\"b\"\", c\",f32,4,0,0");
  EXPECT_EQ(cases.at(0).name, "a \"b\", c");
  EXPECT_EQ(copies(format_cases(Operation::copy, cases)), cases);
}

TEST(Suites, AllParseAndCanRunTogether) {
  std::set<std::pair<Operation, std::string>> names;
  for (const Suite& suite : all_suites()) {
    const Operation operation = suite.operation();
    const auto cases = suite.cases();
    EXPECT_EQ(parse_cases(operation, format_cases(operation, cases), ""), cases) << suite.name;
    for (const Case& each : cases)
      EXPECT_TRUE(names.emplace(operation, each.name).second) << each.name;
  }
  EXPECT_EQ(find_suite(Operation::copy, "Fields.csv").name, "copy-fields");
}

TEST(RandomCases, AreSeededAndCoverTheirRanges) {
  const auto cases = random_copies(500, 7);
  EXPECT_EQ(cases, random_copies(500, 7));
  EXPECT_NE(cases[0].shape, random_copies(1, 8)[0].shape);
  std::set<std::size_t> ranks;
  std::set<std::size_t> sizes;
  for (const Case& each : cases) {
    ranks.insert(each.shape.size());
    sizes.insert(size_of(each.dst().dtype));
    EXPECT_TRUE(each.changes_order());
    EXPECT_THAT(each.shape, testing::Each(testing::Ge(2)));
    EXPECT_NEAR(static_cast<double>(each.bytes_written()), 256e6, 20e6);
  }
  EXPECT_THAT(ranks, ElementsAre(2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(sizes, ElementsAre(1, 2, 4, 8, 16));
}

TEST(RandomCases, StridedOnesAreSeededAndSurviveAFile) {
  for (const Operation operation : {Operation::copy, Operation::add}) {
    const auto cases = random_strided(operation, 300, 7);
    EXPECT_EQ(cases, random_strided(operation, 300, 7));
    EXPECT_EQ(parse_cases(operation, format_cases(operation, cases), ""), cases);
    std::set<int> signs;
    for (const Case& each : cases) {
      for (const std::int64_t stride : each.src().strides())
        signs.insert(static_cast<int>(std::clamp<std::int64_t>(stride, -1, 1)));
    }
    EXPECT_THAT(signs, ElementsAre(-1, 0, 1));
  }
}

TEST(Scaling, KeepsGhostCellsAndOddness) {
  const Case odd = copies(header + ",dst_alloc\nx,f32,8191x8193,0 1,1 0,8193x8195").at(0);
  const Case large = scaled(odd, 10);
  EXPECT_THAT(large.shape, ElementsAre(8191, 81921));
  EXPECT_THAT(large.dst().alloc, ElementsAre(8193, 81923));
  EXPECT_NEAR(static_cast<double>(scaled(odd, 0.01).elements()) / odd.elements(), 0.01, 0.002);
  EXPECT_THAT([&] { scaled(odd, 1e15); }, IsRefusedWith("overflows"));
}

}  // namespace
}  // namespace restride::bench
