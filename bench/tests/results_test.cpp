#include <cstdio>
#include <cstdlib>

#include "results/compare.hpp"
#include "results/figures.hpp"
#include "results/summary.hpp"
#include "run/check.hpp"
#include "support.hpp"

namespace restride::bench {
namespace {

using testing::HasSubstr;

/// It moves 1 GB.
Row timed(const char* name, const char* implementation, double seconds, int rank = 0) {
  Row row;
  row.operation = "copy";
  row.name = name;
  row.implementation = implementation;
  row.rank = rank;
  row.bytes_read = row.bytes_written = 500'000'000;
  row.timing = {seconds, 0, seconds, seconds, 7};
  return row;
}

std::string printed(const std::function<void(std::FILE*)>& print) {
  char* data = nullptr;
  std::size_t size = 0;
  std::FILE* out = open_memstream(&data, &size);
  print(out);
  std::fclose(out);
  std::string text(data, size);
  std::free(data);
  return text;
}

TEST(Score, IsTheCappedMeanSpeedUpOrZero) {
  Rows rows{timed("a", "restride", 1), timed("a", "loop", 2), timed("b", "restride", 1),
            timed("b", "loop", 8), timed("b", "deep_copy", 50)};
  EXPECT_NEAR(score(rows, "loop").value(), 4.3, 1e-12);
  EXPECT_NEAR(score(rows, "deep_copy").value(), 10.3, 1e-12);
  EXPECT_FALSE(score(rows, "cub"));
  rows.back().error = "wrong";
  EXPECT_EQ(score(rows, "loop"), 0);
}

TEST(Summary, GivesTheMeanAndNamesTheWorst) {
  const Rows rows{timed("a", "memcpy", 1), timed("a", "restride", 1), timed("b", "memcpy", 1),
                  timed("b", "restride", 4)};
  EXPECT_THAT(printed([&](std::FILE* out) { print_means(out, rows); }),
              HasSubstr("0.500  0.250 b"));
  EXPECT_THAT(printed([&](std::FILE* out) { print_best_points(out, rows); }),
              HasSubstr("best point for restride: a "));
}

TEST(Summary, NamesSlowAndWrongRanks) {
  Rows rows;
  for (const double seconds : {1.0, 1.02, 1.5, 1.0}) {
    rows.push_back(timed("a", "restride", seconds, static_cast<int>(rows.size())));
  }
  rows[3].error = "wrong";
  Context context{{}, {{"n0", "", ""}, {"n1", "", ""}, {"n2", "H100", "GPU-2"}, {"n3", "", ""}}};
  judge_ranks(context, rows, 0.1);
  const std::string text = printed([&](std::FILE* out) { print_ranks(out, context, rows); });
  EXPECT_THAT(text, HasSubstr("rank 1    ok     1.000  n1"));
  EXPECT_THAT(text, HasSubstr("rank 2    SLOW   0.680  n2, H100, GPU-2"));
  EXPECT_THAT(text, HasSubstr("rank 3    WRONG"));
}

TEST(Summary, ARankIsRatedOnlyAgainstItsOwnModel) {
  Context context{{}, {{"n0", "", "", 0, 1, "H100"}, {"n1", "", "", 0, 1, "V100"}}};
  judge_ranks(context, {timed("a", "restride", 1), timed("a", "restride", 4, 1)}, 0.1);
  EXPECT_EQ(worst_reason(context), "");
}

TEST(Summary, TheTimerIsJudgedAfterItsOffset) {
  Rows rows{timed("w", "native", 57e-6)};
  rows[0].counters = {{"asked_us", 50}, {"offset_us", 5}};
  printed([&](std::FILE* out) {
    EXPECT_TRUE(print_timer_verdict(out, rows, 3));
    EXPECT_FALSE(print_timer_verdict(out, rows, 1));
  });
}

TEST(Check, EachThresholdCanFailANode) {
  Rows rows{timed("a", "memcpy", 1), timed("a", "restride", 1.25), timed("a", "native", 1.125)};
  rows[0].counters[nominal_counter] = 1.25;
  rows[1].of_memcpy = 0.8;
  const auto reason = [&](const Thresholds& thresholds) {
    Context context{{}, {{}}};
    Rows marked = rows;
    mark_shortfalls(context, marked, thresholds);
    judge_ranks(context, marked, 0.1);
    return worst_reason(context);
  };
  EXPECT_EQ(reason({}), "");
  EXPECT_EQ(reason({.memcpy_of_nominal = 0.85}),
            "copy/a/memcpy: 0.800 of the nominal bandwidth is below 0.85");
  EXPECT_EQ(reason({.of_memcpy = 0.9}), "copy/a/restride: 0.800 of memcpy is below 0.9");
  EXPECT_EQ(reason({.of_native = 0.95}), "copy/a/restride: 0.900 of native is below 0.95");
  rows[2].error = "wrong";
  EXPECT_EQ(reason({}), "copy/a/native: wrong");
}

TEST(Compare, AllowsForEachRowsNoise) {
  const auto passes = [](double seconds, double spread, bool correct = true) {
    bool passed = false;
    printed([&](std::FILE* out) {
      passed = compare(out, {{}, {{"copy/a/restride", {1, spread}}}},
                       {{}, {{"copy/a/restride", {seconds, spread}, correct}}}, {}) == exit_ok;
    });
    return passed;
  };
  EXPECT_TRUE(passes(1.04, 0));
  EXPECT_FALSE(passes(1.1, 0.002));
  EXPECT_TRUE(passes(1.1, 0.02));
  EXPECT_TRUE(passes(0.5, 0));
  EXPECT_FALSE(passes(1, 0, false));
}

ExitCode verdict(const std::vector<StoredRow>& before, const std::vector<StoredRow>& after,
                 bool strict = false) {
  ExitCode code = exit_ok;
  printed([&](std::FILE* out) {
    code = compare(out, {{}, before}, {{}, after}, {{}, {}, strict});
  });
  return code;
}

TEST(Compare, WhatDisturbanceCouldHideIsInconclusive) {
  const auto ours = [](Timing timing) {
    return std::vector<StoredRow>{{"copy/a/restride", timing}};
  };
  EXPECT_EQ(verdict(ours({1}), ours({.median = 4, .preempted = 0.75})), exit_inconclusive);
  EXPECT_EQ(verdict(ours({1}), ours({.median = 4, .spread = 1.5})), exit_inconclusive);
  EXPECT_EQ(verdict(ours({.median = 4, .preempted = 0.75}), ours({4})), exit_inconclusive);
  EXPECT_EQ(verdict(ours({1}), ours({.median = 3, .preempted = 0.5})), exit_failed);
  EXPECT_EQ(verdict(ours({1}), ours({.median = 1, .preempted = 0.5})), exit_ok);
}

TEST(Compare, AMachineThatDriftsIsInconclusive) {
  const auto after = [](const char* space, double plain, double a, double b) {
    const auto run = [&](double x, double y, double z) {
      return StoredRun{
          {{"space", space}},
          {{"copy/a/memcpy", {x}}, {"copy/a/restride", {y}}, {"copy/b/restride", {z}}}};
    };
    ExitCode code = exit_ok;
    printed([&](std::FILE* out) {
      code = compare(out, run(1, 1, 1), run(plain, a, b), {{}, {"restride"}});
    });
    return code;
  };
  EXPECT_EQ(after("host", 1.05, 1.5, 0.95), exit_failed);
  EXPECT_EQ(after("host", 1, 1.5, 0.8), exit_inconclusive);
  EXPECT_EQ(after("host", 1.2, 1.5, 1), exit_inconclusive);
  EXPECT_EQ(after("host", 0.8, 0.7, 1), exit_inconclusive);
  EXPECT_EQ(after("host", 1.2, 1.1, 0.9), exit_ok);
  EXPECT_EQ(after("device", 1, 1.5, 0.8), exit_failed);
  EXPECT_EQ(after("device", 1.1, 1.1, 1.1), exit_inconclusive);
}

TEST(Compare, MissingRowsFailIfAllAreRestridesOrIfStrict) {
  const StoredRow plain{"copy/a/memcpy", {1}};
  const StoredRow a{"copy/a/restride", {1}};
  const StoredRow b{"copy/b/restride", {1}};
  EXPECT_EQ(verdict({plain, a, b}, {plain, a}), exit_ok);
  EXPECT_EQ(verdict({plain, a, b}, {plain, a}, true), exit_failed);
  EXPECT_EQ(verdict({plain, a, b}, {plain}), exit_failed);
}

TEST(Compare, OneRankJudgesEachOfMany) {
  const std::vector<StoredRow> alone{{"copy/a/restride", {1}}};
  const StoredRow first{"copy/a/restride/rank:0", {1}};
  EXPECT_EQ(verdict(alone, {first, {"copy/a/restride/rank:1", {1}}}, true), exit_ok);
  EXPECT_EQ(verdict(alone, {first, {"copy/a/restride/rank:1", {2}}}), exit_failed);
  EXPECT_EQ(verdict(alone, {first, {"copy/a/memcpy/rank:1", {1}}}, true), exit_failed);
}

TEST(Check, NamesItsGpusAndSaysWhenEveryTimeWasDisturbed) {
  Rows rows{timed("a", "restride", 1), timed("a", "restride", 1, 1)};
  for (Row& row : rows) row.taint = "the CPU was busy with other work";
  Context context{{}, {{"n1", "H100", "GPU-a", 0, 4}, {"n1", "H100", "GPU-c", 2, 4}}};
  judge_ranks(context, rows, 0.1);
  for (const bool strict : {false, true}) {
    const std::string text = printed([&](std::FILE* out) {
      EXPECT_EQ(print_check_verdict(out, context, rows, {.strict = strict}),
                strict ? exit_inconclusive : exit_ok);
    });
    EXPECT_THAT(
        text,
        HasSubstr("tested on n1: GPU 2, H100, GPU-c\nnot tested by this run on n1: GPU 1, 3\n"));
    EXPECT_THAT(text, HasSubstr("disturbed all of the 2 times"));
    EXPECT_THAT(text, testing::EndsWith(strict ? "\nINCONCLUSIVE\n" : "\nPASS\n"));
  }
}

}  // namespace
}  // namespace restride::bench
