#include "results/figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace restride::bench {

void Ratios::add(const std::string& name, double ratio) {
  log_sum_ += std::log(ratio);
  if (count_++ == 0 || ratio < worst_) {
    worst_ = ratio;
    worst_name_ = name;
  }
}

double Ratios::geometric_mean() const { return std::exp(log_sum_ / count_); }

std::vector<std::string> implementations_in(const Rows& rows) {
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (row.good() && std::find(names.begin(), names.end(), row.implementation) == names.end()) {
      names.push_back(row.implementation);
    }
  }
  return names;
}

Ratios speed_ups(const Rows& rows, const std::string& of, const std::string& over) {
  const auto key = [](const Row& row) { return std::tuple(row.operation, row.name, row.rank); };
  std::map<std::tuple<std::string, std::string, int>, double> baseline;
  for (const Row& row : rows) {
    if (row.good() && row.implementation == over) baseline[key(row)] = row.timing.median;
  }
  Ratios ratios;
  for (const Row& row : rows) {
    if (!row.good() || row.implementation != of) continue;
    if (const auto other = baseline.find(key(row)); other != baseline.end()) {
      ratios.add(row.name, other->second / row.timing.median);
    }
  }
  return ratios;
}

Ratios floor_shares(const Rows& rows, const std::string& implementation) {
  Ratios shares;
  for (const Row& row : rows) {
    if (row.good() && row.implementation == implementation &&
        row.counters.contains(floor_counter)) {
      shares.add(row.name, row.counters.at(floor_counter));
    }
  }
  return shares;
}

double faster_middle(std::vector<double> seconds) {
  const auto middle = seconds.begin() + (std::ssize(seconds) - 1) / 2;
  std::nth_element(seconds.begin(), middle, seconds.end());
  return *middle;
}

std::vector<Ratios> rank_speeds(const Context& context, const Rows& rows) {
  std::map<std::pair<std::string, std::string>, std::vector<const Row*>> fellows;
  for (const Row& row : rows) {
    if (row.good() && rates_a_rank(row.operation) && !row.counters.contains(link_counter))
      fellows[{row.full_name(), context.ranks.at(row.rank).model}].push_back(&row);
  }
  std::vector<Ratios> speeds(context.ranks.size());
  for (const auto& [key, group] : fellows) {
    std::vector<double> seconds;
    for (const Row* row : group) seconds.push_back(row->timing.median);
    const double middle = faster_middle(seconds);
    for (const Row* row : group) speeds[row->rank].add(key.first, middle / row->timing.median);
  }
  return speeds;
}

std::optional<double> score(const Rows& rows, const std::string& baseline) {
  constexpr double for_being_right = 0.3;
  constexpr double largest_speed_up = 10;
  if (any_wrong(rows)) return 0;
  const Ratios ratios = speed_ups(rows, "restride", baseline);
  if (ratios.count() == 0) return {};
  return for_being_right + std::min(ratios.geometric_mean(), largest_speed_up);
}

bool any_wrong(const Rows& rows) {
  return std::any_of(rows.begin(), rows.end(), [](const Row& row) { return !row.error.empty(); });
}

double timer_error_us(const Row& row) {
  return row.timing.median * 1e6 - row.counters.at("offset_us") - row.counters.at("asked_us");
}

const Row* slowest(const Rows& rows, const std::string& implementation) {
  const Row* found = nullptr;
  for (const Row& row : rows) {
    if (!row.good() || row.implementation != implementation) continue;
    if (found == nullptr || row.timing.median > found->timing.median) found = &row;
  }
  return found;
}

}  // namespace restride::bench
