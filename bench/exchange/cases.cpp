#include "exchange/cases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "errors.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

std::vector<std::string> scheme_names() { return {"pencil", "resplit", "slab", "phase", "halo"}; }

/// Shares the ranks out over these axes, as evenly as their prime factors allow.
Extents grid_over(const Extents& axes, std::size_t rank, int ranks) {
  Extents grid(rank, 1);
  for (int factor = ranks; factor > 1; --factor) {
    bool prime = true;
    for (int k = 2; k * k <= factor && prime; ++k) prime = factor % k != 0;
    for (; prime && ranks % factor == 0; ranks /= factor) {
      grid[*std::min_element(axes.begin(), axes.end(),
                             [&](auto a, auto b) { return grid[a] < grid[b]; })] *= factor;
    }
  }
  return grid;
}

Share share_of(const ExchangeCase& exchange, int ranks, int rank, bool to) {
  const auto last = std::ssize(exchange.shape) - 1;
  Extents all(exchange.shape.size());
  std::iota(all.begin(), all.end(), 0);
  Extents split = all;
  Extents order(all.rbegin(), all.rend());
  switch (exchange.scheme) {
    case Scheme::pencil:
      order = to ? Extents{1, 0, 2} : Extents{0, 1, 2};
      [[fallthrough]];
    case Scheme::resplit:
      split = {to ? 0 : 1, 2};
      break;
    case Scheme::slab:
      split = {to ? 1 : 0};
      if (to) std::swap(order[last], order[last - 1]);
      break;
    case Scheme::phase:
      split = to ? Extents{last, last - 1} : Extents{0, 1};
      if (to) order = all;
      break;
    case Scheme::halo:
      if (exchange.first_axis != FirstAxis::space) split.erase(split.begin());
      break;
  }
  const Extents grid = grid_over(split, all.size(), ranks);
  Share share{{all, all}, order};
  const std::int64_t ghosts = to && exchange.scheme == Scheme::halo ? exchange.ghosts : 0;
  for (std::size_t k = 0; k < all.size(); rank /= static_cast<int>(grid[k++])) {
    const std::int64_t rim = k < exchange.first_space_axis() ? 0 : ghosts;
    // As FFTW cuts.
    const std::int64_t block = (exchange.shape[k] + grid[k] - 1) / grid[k];
    const std::int64_t first = std::min(rank % grid[k] * block, exchange.shape[k]);
    share.first[k] = first - rim;
    share.extents[k] = std::min(block, exchange.shape[k] - first) + 2 * rim;
  }
  return share;
}

void check(const ExchangeCase& exchange) {
  constexpr std::size_t most_axes = 6;
  const Scheme scheme = exchange.scheme;
  const bool pencils = scheme == Scheme::pencil || scheme == Scheme::resplit;
  const std::size_t fewest = pencils ? 3 : scheme == Scheme::halo ? 1 : 2;
  if (exchange.shape.size() < fewest || exchange.shape.size() > (pencils ? 3 : most_axes)) {
    throw UsageError(fmt::format("this scheme takes {} to {} axes, not {}", fewest,
                                 pencils ? 3 : most_axes, exchange.shape.size()));
  }
  double elements = 1;
  for (const std::int64_t extent : exchange.shape) {
    const std::int64_t least = scheme == Scheme::halo ? exchange.ghosts : 1;
    if (extent < least || extent > 1 << 29)
      throw UsageError(fmt::format("the extent {} is not between {} and 2^29", extent, least));
    elements *= static_cast<double>(extent + 2 * least);
  }
  if (elements > 0x1p50) throw UsageError("the array has more than 2^50 elements");
}

}  // namespace

Scheme parse_scheme(const std::string& text) {
  return static_cast<Scheme>(number_among(scheme_names(), text));
}

std::string describe(const ExchangeCase& exchange, int ranks) {
  return fmt::format("{} {}, {}{}, on {} rank{}", to_string(exchange.dtype),
                     fmt::join(exchange.shape, "x"),
                     scheme_names().at(static_cast<std::size_t>(exchange.scheme)),
                     exchange.scheme == Scheme::halo ? fmt::format(" of {}", exchange.ghosts) : "",
                     ranks, ranks == 1 ? "" : "s");
}

std::vector<std::string> exchange_suite_names() { return {"transposes", "halos", "fields"}; }

std::vector<ExchangeCase> select_exchanges(const std::vector<std::string>& suites,
                                           const std::optional<ExchangeCase>& single,
                                           double scale) {
  if (suites.empty() && !single) return select_exchanges({"transposes", "halos"}, {}, scale);
  using enum Scheme;
  std::vector<ExchangeCase> cases;
  for (const std::string& suite : suites) {
    const std::vector<ExchangeCase> transposes{{"pencil_256", pencil, {256, 256, 256}, Dtype::c128},
                                               {"pencil_uneven", pencil, {250, 301, 203}},
                                               {"resplit_256", resplit, {256, 256, 256}},
                                               {"slab_256", slab, {256, 256, 256}, Dtype::c128},
                                               {"slab_uneven", slab, {250, 301, 203}},
                                               {"slab_matrix", slab, {4000, 4200}},
                                               {"phase_space", phase, {24, 24, 24, 32, 32}}};
    const std::vector<ExchangeCase> halos{{"halo_256", halo, {256, 256, 256}},
                                          {"halo_uneven", halo, {250, 301, 203}, Dtype::f32, 3},
                                          {"halo_plane", halo, {4000, 4200}, Dtype::f64, 1}};
    const std::vector<ExchangeCase> fields{
        {"components_128", halo, {5, 128, 128, 128}, Dtype::f64, 2, FirstAxis::components},
        {"fields_128", halo, {5, 128, 128, 128}, Dtype::f64, 2, FirstAxis::fields}};
    for (const ExchangeCase& each : suite == "halos"    ? halos
                                    : suite == "fields" ? fields
                                                        : transposes)
      cases.emplace_back(each).list = suite;
  }
  if (single) cases.push_back(*single);
  for (ExchangeCase& each : cases) {
    check(each);
    const auto space = std::span(each.shape).subspan(each.first_space_axis());
    const double factor = std::pow(scale, 1.0 / static_cast<double>(space.size()));
    const auto least = static_cast<double>(each.scheme == halo ? each.ghosts : 1);
    for (std::int64_t& extent : space)
      extent = std::llround(std::clamp(extent * factor, least, 1e15));
    check(each);
  }
  return cases;
}

std::int64_t Range::elements() const {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

Extents Share::strides() const {
  Extents strides(order.size());
  std::int64_t stride = 1;
  for (const std::int64_t axis : order)
    strides[axis] = std::exchange(stride, stride * extents[axis]);
  return strides;
}

Share share_to(const ExchangeCase& exchange, int ranks, int rank) {
  return share_of(exchange, ranks, rank, true);
}
Share share_from(const ExchangeCase& exchange, int ranks, int rank) {
  return share_of(exchange, ranks, rank, false);
}

std::vector<Move> moves_between(const ExchangeCase& exchange, int ranks, int receiver, int sender) {
  const Share to = share_to(exchange, ranks, receiver);
  const Share from = share_from(exchange, ranks, sender);
  const bool halo = exchange.scheme == Scheme::halo;
  const int images = halo ? static_cast<int>(std::lround(std::pow(3, to.first.size()))) : 1;
  std::vector<Move> moves;
  for (int image = 0; image < images; ++image) {
    if (halo && receiver == sender && image == images / 2) continue;
    Move move;
    for (std::size_t k = 0, digits = image; k < to.first.size(); ++k, digits /= 3) {
      const std::int64_t shift =
          halo ? (static_cast<std::int64_t>(digits % 3) - 1) * exchange.shape[k] : 0;
      const std::int64_t first = std::max(to.first[k], from.first[k] + shift);
      const std::int64_t end =
          std::min(to.first[k] + to.extents[k], from.first[k] + from.extents[k] + shift);
      move.to.first.push_back(first);
      move.from.first.push_back(first - shift);
      move.to.extents.push_back(std::max<std::int64_t>(end - first, 0));
    }
    move.from.extents = move.to.extents;
    if (move.to.elements() > 0) moves.push_back(move);
  }
  return moves;
}

}  // namespace restride::bench
