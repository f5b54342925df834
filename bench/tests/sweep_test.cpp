#include "sweep/sweep.hpp"

#include <cmath>

#include "support.hpp"
#include "sweep/axis.hpp"
#include "sweep/groups.hpp"

namespace restride::bench {
namespace {

using testing::ElementsAre;

std::vector<std::string> points(const SweepRequest& request, std::uint64_t seed = 1) {
  std::vector<std::string> names;
  for (const Job& job : make_sweep(request, seed).jobs) names.push_back(job.work.name);
  return names;
}

SweepRequest preset(const char* name) { return {"", {}, {}, name}; }

TEST(Axis, ListsAndRanges) {
  EXPECT_THAT(parse_axis_values(AxisType::integer, "7, 1:3,10:0:5"),
              ElementsAre("7", "1", "2", "3", "10", "5", "0"));
  EXPECT_THAT(parse_axis_values(AxisType::integer, "1Ki:128:x2"),
              ElementsAre("1024", "512", "256", "128"));
  EXPECT_THAT(parse_axis_values(AxisType::real, "0:0.3:0.1"),
              ElementsAre("0", "0.1", "0.2", "0.3"));
  EXPECT_THAT(parse_axis_values(AxisType::text, "F32,f64"), ElementsAre("f32", "f64"));
}

TEST(Groups, SeveralMultiply) {
  EXPECT_THAT(points({"copy",
                      {"threads=1,2", "blocks=3,4", "dtype=f32,u8"},
                      {{GroupKind::zip, "threads,blocks"}}}),
              ElementsAre("threads=1,blocks=3,dtype=f32", "threads=1,blocks=3,dtype=u8",
                          "threads=2,blocks=4,dtype=f32", "threads=2,blocks=4,dtype=u8"));
}

TEST(Groups, TheTriangleHasTheFirstIndexNoSmaller) {
  EXPECT_EQ(triangle({3, 3}), (Points{{0, 0}, {1, 0}, {2, 0}, {1, 1}, {2, 1}, {2, 2}}));
}

TEST(Groups, TheExampleCrossesTheMiddle) {
  EXPECT_EQ(custom_groups().at("cross")({3, 2}), (Points{{1, 1}, {0, 1}, {2, 1}, {1, 0}}));
}

TEST(Groups, TheGaussianHasTheMeanAndWidthAsked) {
  Random random(3);
  double sum = 0;
  double squares = 0;
  for (const Indices& point : gaussian(5001, 2, random)) {
    const double away = static_cast<double>(point.at(0)) - 2500;
    sum += away;
    squares += away * away;
  }
  EXPECT_NEAR(sum / 5001, 0, 0.1);
  EXPECT_NEAR(std::sqrt(squares / 5001), 2, 0.1);
}

TEST(Groups, TheGaussianStaysInRangeAtAnyWidth) {
  Random random(3);
  for (const double sigma : {1e-9, 2.0, 1e300}) {
    for (std::size_t length = 1; length < 8; ++length) {
      const Points drawn = gaussian(length, sigma, random);
      EXPECT_EQ(drawn.size(), length);
      EXPECT_THAT(drawn, testing::Each(ElementsAre(testing::Lt(length))));
    }
  }
}

TEST(Presets, HaveTheirPoints) {
  EXPECT_EQ(points(preset("copy-product")).size(), 16U);
  EXPECT_EQ(points(preset("copy-triangle")).size(), 15U);
  EXPECT_EQ(points(preset("timer")).size(), 121U);
  EXPECT_EQ(points(preset("timer"), 5), points(preset("timer"), 5));
  EXPECT_NE(points(preset("timer"), 5), points(preset("timer"), 6));

  const Job last = make_sweep(preset("copy-zip"), 1).jobs.at(3);
  EXPECT_EQ(last.work.name, "threads=256,blocks=128,size=67108864,dtype=i32");
  EXPECT_EQ(last.work.bytes_read(), 256 << 20);
  EXPECT_EQ(last.options.team_size, 256);
  EXPECT_EQ(last.grid.value().blocks, 128);
}

TEST(Sweep, BadRequestsAreRefused) {
  const Group zipped{GroupKind::zip, "threads,blocks"};
  const std::vector<std::pair<SweepRequest, std::string>> requests{
      {{"copy", {"threads=1,2", "blocks=1:3"}, {zipped}}, "equal lengths, not 2 and 3"},
      {{"copy", {"threads=1", "blocks=1"}, {zipped, zipped}}, "in a group already"},
      {{"copy", {"threads=1"}, {zipped}}, "no --axis is named 'blocks'"},
      {{"copy", {"thread=1"}, {}}, "there is no axis 'thread'"},
      {{"copy", {"threads=1", "threads=2"}, {}}, "given twice"},
      {{"copy", {"threads=1:9:0"}, {}}, "is no range"},
      {{"copy", {"threads=1.5"}, {}}, "not a whole number"},
      {{"copy", {"threads=1:999999999999"}, {}}, "limit of 10000"},
      {{"copy", {"threads=1:1000", "blocks=1:1000"}, {}}, "1000000 points"},
      {{"add", {"dtype=u7"}, {}}, "the point 'dtype=u7'"},
      {{"wait", {"first_us=-1"}, {}}, "first_us is not between"},
      {preset("other"), "there is no preset"}};
  for (const auto& request : requests) {
    EXPECT_THAT([&] { points(request.first); }, IsRefusedWith(request.second));
  }
}

}  // namespace
}  // namespace restride::bench
