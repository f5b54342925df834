// How long each case takes on a sound GPU or CPU of each model, and what counts as slower.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/json.hpp"

namespace restride::bench {

/// Times compare only if all of this is the same.
struct CaseKey {
  std::string model;
  std::string name;  ///< `OP/CASE/IMPL`.
  std::int64_t bytes = 0;
  bool hot = false;
  bool on_host = false;
  bool link = false;
  int from_gpu = -1;  ///< Of a copy between GPUs, since a node's pairs need not be wired alike.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 in `<=>` for a pointer.
  auto operator<=>(const CaseKey&) const = default;
};

/// Nothing for a row whose time says nothing of its rank.
std::optional<CaseKey> key_of(const Facts& facts, const Identity& who, const StoredRow& row);

struct Norm {
  double seconds = 0;  ///< The median of the devices' times,
  double scatter = 0;  ///< and their standard deviation without outliers, as a share of it.
  std::int64_t devices = 0;
};

using Norms = std::map<CaseKey, Norm>;

/// `seconds` must not be empty.
Norm norm_of(std::vector<double> seconds);

/// A time against its norm.
struct Lag {
  double longer = 0;  ///< As a share of the norm, as is the next.
  double allowed = 0;

  [[nodiscard]] bool too_long() const { return longer > allowed; }
  /// `against` names the norm, as "the baseline" does.
  [[nodiscard]] std::string text(const std::string& against) const;
};

/// `error` is the time's own standard error, as a share of it. A `tolerance` replaces the allowance
/// that the noise would set.
Lag lag_of(const CaseKey& key, const Norm& norm, double seconds, double error,
           std::optional<double> tolerance);

}  // namespace restride::bench
