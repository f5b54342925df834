// The fixture that runs a case in every way that the library offers.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <map>
#include <optional>

#include <restride/options.hpp>

#include "support/space.hpp"
#include "support/trial.hpp"

namespace restride::test {

inline constexpr std::array forcible_kernels{Kernel::contiguous, Kernel::rows, Kernel::tiled,
                                             Kernel::indexed, Kernel::blocked};

/// Nothing, if the call is refused.
std::optional<Plan> try_plan(const Space& space, const Call& call, const Options& options);

class PropertyTest : public SpaceTest {
 protected:
  /// The default call, and each kernel family that accepts the case. `indexed` has to.
  void check_families(const Case& spec);

  /// Every candidate of the default plan and of each family's.
  void check_candidates(const Case& spec);

  /// The call gives the right result, or is refused with nothing written. True if it ran.
  bool check_override(Trial& trial, const Options& options);

  /// The default call throws an `Error` and writes nothing.
  void check_refused(const Case& spec);

  /// Fails unless each of the families has run, so that a test can't pass on refusals alone.
  /// `blocked` is excused on a device.
  void expect_served(std::initializer_list<Kernel> kernels);

 private:
  void check_plan(Trial& trial, const Plan& plan);

  std::map<Kernel, int> served_;
};

}  // namespace restride::test
