// The plans of the shipped suites, so that a change to a planner shows in review. To record them
// anew, run this test with RESTRIDE_RECORD_PLANS=1.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "fit/planning.hpp"
#include "input/file.hpp"
#include "input/suites.hpp"

namespace restride::bench {
namespace {

void check_plans(const std::string& machine, const detail::GpuModel* gpu) {
  std::string plans;
  for (const Suite& suite : all_suites()) {
    // The generated suites would be most of the file, and a fill has no plan to show.
    if (suite.generate != nullptr || suite.operation() == Operation::fill) continue;
    for (const Case& work : suite.cases()) {
      if (work.crosses_spaces()) continue;
      plans += std::string(suite.name) + "/" + work.name + ": " + plan_text(work, gpu) + "\n";
    }
  }
  const std::string path = PLANS_FOLDER "/" + machine + ".txt";
  if (std::getenv("RESTRIDE_RECORD_PLANS") != nullptr) std::ofstream(path) << plans;
  EXPECT_EQ(read_file(path, 1), plans);
}

TEST(RecordedPlans, OnAnH100) { check_plans("h100", &detail::reference_gpu()); }
TEST(RecordedPlans, OnTwoCpuThreads) { check_plans("cpu", nullptr); }

}  // namespace
}  // namespace restride::bench
