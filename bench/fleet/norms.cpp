#include "fleet/norms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/figures.hpp"

namespace restride::bench {

std::optional<CaseKey> key_of(const Facts& facts, const Identity& who, const StoredRow& row) {
  const std::string operation = row.name.substr(0, row.name.find('/'));
  if (!row.correct || !rates_a_rank(operation)) return {};
  return CaseKey{who.model,
                 row.name.substr(0, row.name.rfind("/rank:")),
                 row.bytes,
                 fact(facts, "cache") == "hot",
                 fact(facts, "space") == "host",
                 row.link,
                 operation == peer_operation ? who.device : -1};
}

Norm norm_of(std::vector<double> seconds) {
  const double scatter = summarize(seconds).spread;
  const auto devices = std::ssize(seconds);
  return {faster_middle(std::move(seconds)), scatter, devices};
}

std::string Lag::text(const std::string& against) const {
  return fmt::format("takes {:.1f}% longer than {}, with {:.1f}% allowed", longer * 100, against,
                     allowed * 100);
}

Lag lag_of(const CaseKey& key, const Norm& norm, double seconds, double error,
           std::optional<double> tolerance) {
  // Normal noise passes this once in 50 million times. 1,000 nodes of 8 GPUs have 200,000.
  constexpr double sigmas = 5.5;
  // Fewer devices say too little of their scatter.
  constexpr int enough_devices = 20;
  // A link's speed depends on which socket holds the memory. Half the lanes double the time.
  constexpr double link_tolerance = 0.6;
  const bool known = norm.devices >= enough_devices;
  const double least = key.on_host && !known ? 0.25 : 0.07;
  const double most = key.on_host ? 0.5 : 0.15;
  const double noise = std::max(known ? sigmas * norm.scatter : 0, 4 * error);
  const double allowed = tolerance.value_or(std::clamp(noise, least, most));
  return {seconds / norm.seconds - 1,
          std::max({allowed, key.link ? link_tolerance : 0, resolution_seconds / norm.seconds})};
}

}  // namespace restride::bench
