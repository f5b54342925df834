// The files in release_0_1/ were written by restride-bench 0.1 (commit 3a22afc), with --list and
// --json. Every later release must read them whole, so they never change.
#include <gmock/gmock.h>

#include <string>

#include "input/case_file.hpp"
#include "input/file.hpp"
#include "results/json.hpp"

namespace restride::bench {
namespace {

using testing::ElementsAre;
using testing::Pair;

std::string path_of(const std::string& name) { return RELEASE_FOLDER "/" + name; }

std::vector<Case> cases_in(Operation operation, const std::string& name) {
  return parse_cases(operation, read_file(path_of(name), max_case_file_mib), name);
}

TEST(Release, AListOfCopiesOpensWhole) {
  const Case up{"up, narrowed",
                Operation::copy,
                {4, 6},
                {{Dtype::f32, {1, 0}, {5, 7}, {1, 0}, 1},
                 {Dtype::f64, {0, 1}, {6, 8}, {1, 2}, 3, Memory::pinned}}};
  const Case down{"down",
                  Operation::copy,
                  {9},
                  {{Dtype::u8, {0}, {9}, {0}, 0, Memory::host}, {Dtype::u8, {0}, {9}, {0}}}};
  const Case turn{"turn",
                  Operation::copy,
                  {2, 3, 4},
                  {{Dtype::c64, {2, 0, 1}, {2, 3, 4}, {0, 0, 0}},
                   {Dtype::c64, {0, 1, 2}, {2, 3, 4}, {0, 0, 0}}}};
  EXPECT_THAT(cases_in(Operation::copy, "copy.csv"), ElementsAre(up, down, turn));
}

TEST(Release, AListOfAddsOpensWhole) {
  const Case boxes{"boxes",
                   Operation::add,
                   {2, 3, 4},
                   {{Dtype::i32, {2, 0, 1}, {2, 3, 7}, {0, 0, 3}, 3},
                    {Dtype::i32, {0, 1, 2}, {3, 3, 4}, {1, 0, 0}, 1},
                    {Dtype::i32, {1, 0, 2}, {2, 5, 4}, {0, 2, 0}, 2}}};
  EXPECT_THAT(cases_in(Operation::add, "add.csv"), ElementsAre(boxes));
}

TEST(Release, AResultFileOpensWhole) {
  const StoredRun run = read_results(path_of("results.json"));
  EXPECT_THAT(run.facts,
              testing::IsSupersetOf(
                  {Pair("restride_format", "1"), Pair("restride_version", "0.1.0"),
                   Pair("host_name", "node1"), Pair("space", "host"), Pair("cache", "hot"),
                   Pair("skipped/copy/down", "a copy between host and device needs a GPU")}));
  ASSERT_EQ(run.rows.size(), 2U);
  const auto expect = [](const StoredRow& row, const char* name, double median, double spread,
                         int samples) {
    EXPECT_EQ(row.name, name);
    EXPECT_TRUE(row.correct);
    EXPECT_NEAR(row.timing.median, median, 1e-15);
    EXPECT_NEAR(row.timing.spread, spread, 1e-6);
    EXPECT_EQ(row.timing.samples, samples);
    EXPECT_EQ(row.timing.preempted, 0);
  };
  expect(run.rows[0], "copy/turn/memcpy", 1.012e-6, 0.016115, 53);
  expect(run.rows[1], "copy/turn/restride", 1.403e-6, 0.011624, 35);
}

}  // namespace
}  // namespace restride::bench
