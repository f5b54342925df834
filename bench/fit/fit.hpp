// Fits a GPU's constants to the measured speeds of candidate plans.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpu/common/model.hpp"
#include "input/case.hpp"
#include "results/figures.hpp"

namespace restride::bench {

struct Measured {
  Case work;
  std::map<std::string, double> shares;  ///< Of memcpy, by the printed plan.
};

/// The shares of the plans that the model picks. One that was not measured counts as its case's
/// median, so that the fit is not drawn to the unknown.
Ratios shares_under(const std::vector<Measured>& cases, const detail::GpuModel& model);

/// Changes one constant at a time, for as long as that raises the geometric mean of those shares.
detail::GpuModel fitted(const std::vector<Measured>& cases, detail::GpuModel model);

/// `GpuTuning::stamp`, from the least cost of each family for some seeded calls.
float stamp_of(const detail::GpuTuning& tuning);

/// As a line of the table in src/gpu/common/model.cpp.
std::string to_source(const detail::GpuTuning& tuning);

}  // namespace restride::bench
