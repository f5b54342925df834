// The plans of the shipped suites, so that a change to a planner shows in review. To record them
// anew, run this test with RESTRIDE_RECORD_PLANS=1.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "fit/planning.hpp"
#include "input/file.hpp"
#include "input/suites.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

std::string plan_of(const Case& work, bool on_gpu) {
  const std::string text = plan_text(work, on_gpu ? &detail::reference_gpu() : nullptr);
  // The instruction set is that of the machine that runs the test.
  return replaced(replaced(text, ", AVX2", ""), ", 16-byte vectors", "");
}

void check_plans(const std::string& machine, bool on_gpu) {
  std::string plans;
  for (const Suite& suite : all_suites()) {
    // The generated suites would be most of the file, and a fill has no plan to show.
    if (suite.generate != nullptr || suite.operation() == Operation::fill) continue;
    for (const Case& work : suite.cases()) {
      if (work.crosses_spaces()) continue;
      plans += std::string(suite.name) + "/" + work.name + ": " + plan_of(work, on_gpu) + "\n";
    }
  }
  const std::string path = PLANS_FOLDER "/" + machine + ".txt";
  if (std::getenv("RESTRIDE_RECORD_PLANS") != nullptr) std::ofstream(path) << plans;
  EXPECT_EQ(read_file(path, 1), plans);
}

TEST(RecordedPlans, OnAnH100) { check_plans("h100", true); }
TEST(RecordedPlans, OnTwoCpuThreads) { check_plans("cpu", false); }

}  // namespace
}  // namespace restride::bench
