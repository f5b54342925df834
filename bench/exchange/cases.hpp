// The exchanges that the benchmark knows, and who sends what in them. None of this uses the
// library.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/case.hpp"

namespace restride::bench {

enum class Scheme {
  pencil,   ///< Rank 3. The first axis is whole and fastest, and then the second.
  resplit,  ///< The same pencils, all in LayoutRight.
  slab,     ///< The first axis is split, and then the second. They also change places in memory.
  phase,    ///< The first two axes are split, and then the last two. The order is reversed.
  halo,     ///< Every axis is split, and periodic.
};

Scheme parse_scheme(const std::string& text);

/// What a halo's first axis is. Components are neither split nor scaled, and have no ghosts.
enum class FirstAxis {
  space,
  components,
  fields,  ///< Components that the library is given one by one.
};

struct ExchangeCase {
  std::string name = "exchange";
  Scheme scheme = Scheme::pencil;
  Extents shape{256, 256, 256};
  Dtype dtype = Dtype::f64;
  std::int64_t ghosts = 2;  ///< Of a halo.
  FirstAxis first_axis = FirstAxis::space;
  std::string list = "exchange";

  [[nodiscard]] std::size_t first_space_axis() const {
    return first_axis == FirstAxis::space ? 0 : 1;
  }
};

std::string describe(const ExchangeCase& exchange, int ranks);

std::vector<std::string> exchange_suite_names();

/// With neither, the transposes and the halos. Throws `UsageError` for a case that its scheme
/// doesn't fit.
std::vector<ExchangeCase> select_exchanges(const std::vector<std::string>& suites,
                                           const std::optional<ExchangeCase>& single, double scale);

/// A box of global indices.
struct Range {
  Extents first;
  Extents extents;

  [[nodiscard]] std::int64_t elements() const;
};

/// A rank's piece, which is dense in this order, fastest axis first.
struct Share : Range {
  Extents order;

  [[nodiscard]] Extents strides() const;
};

/// A halo's `from` is the interior of its `to`.
Share share_to(const ExchangeCase& exchange, int ranks, int rank);
Share share_from(const ExchangeCase& exchange, int ranks, int rank);

/// Elements that move, at their indices on each side.
struct Move {
  Range to;
  Range from;
};

std::vector<Move> moves_between(const ExchangeCase& exchange, int ranks, int receiver, int sender);

}  // namespace restride::bench
