// An execution space and its memory, behind an interface that needs no Kokkos header. So one test,
// compiled once, runs on every back end.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <restride/array.hpp>
#include <restride/axes.hpp>
#include <restride/batch_plan.hpp>
#include <restride/options.hpp>
#include <restride/plan.hpp>

#include "support/settings.hpp"

namespace restride::test {

using detail::Verb;
inline constexpr std::array binary_verbs{Verb::add, Verb::multiply, Verb::minimum, Verb::maximum};

/// The operands of a copy, a permute (with axes) or, with an addend, a verb with two inputs.
struct Call {
  Array dst;
  Array src;
  std::optional<Array> addend = {};
  std::optional<Axes> axes = {};
  Verb verb = Verb::add;
};

/// Each operation goes through the public function of the same name.
class Space {
 public:
  virtual ~Space() = default;

  [[nodiscard]] virtual detail::Executor executor() const = 0;
  /// The instance's number in Kokkos Tools events.
  [[nodiscard]] virtual std::uint32_t tools_id() const = 0;
  [[nodiscard]] virtual Memory memory() const = 0;
  [[nodiscard]] bool on_device() const { return memory() == Memory::device; }

  virtual void run(const Call& call, const Options& options) const = 0;
  [[nodiscard]] virtual Plan plan(const Call& call, const Options& options) const = 0;
  virtual void execute(const Plan& plan, const Call& call) const = 0;
  [[nodiscard]] virtual Plan tune(const Plan& plan, const Call& call) const = 0;
  [[nodiscard]] virtual BatchPlan plan(const detail::BatchList& batch,
                                       const Options& options) const = 0;
  virtual void execute(const BatchPlan& plan) const = 0;
  /// `value` is an array of rank 0 on the host.
  virtual void fill(const Array& dst, const Array& value, const Options& options) const = 0;
  virtual void fence() const = 0;

  /// Independent instances of the same space, or none if this Kokkos can't make them.
  [[nodiscard]] virtual std::vector<std::unique_ptr<Space>> split(int count) const = 0;
};

/// The enabled execution spaces, the default one first. Kokkos need not be initialized.
std::vector<std::string> space_names();
std::unique_ptr<Space> make_space(const std::string& name);

/// The default space does, and the emulated GPU. The host spaces run the same code as each other,
/// and a GPU node's time is dear.
bool gets_every_case(const std::string& name);

/// The build's GPU, or else the emulated one.
std::unique_ptr<Space> make_gpu();

/// That of the default space.
Memory default_memory();

/// The forms that take no execution space.
void run_blocking(const Call& call, const Options& options = {});

/// The fixture of a suite that runs once for each space.
class SpaceTest : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] const Space& space() const { return *space_; }

  [[nodiscard]] static bool brief() { return quick() || !gets_every_case(GetParam()); }
  [[nodiscard]] static int cases(int count) { return test::cases(count, brief()); }

 private:
  std::unique_ptr<Space> space_ = make_space(GetParam());
};

}  // namespace restride::test

#define RESTRIDE_ON_EVERY_SPACE(suite)                                                \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(restride::test::space_names()), \
                           [](const auto& name) { return name.param; })
