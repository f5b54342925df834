// A run's results as the text of a file.
#pragma once

#include <string>

#include "measure/row.hpp"
#include "results/context.hpp"

namespace restride::bench {

/// A file's text is these three in turn.
struct Formatted {
  std::string head;
  std::string rows;
  std::string tail = {};

  [[nodiscard]] std::string whole() const { return head + rows + tail; }
};

// Both take the rows from `first` on. If there are earlier ones, the text continues theirs.

/// Written by Google Benchmark's own reporter. The rows that were skipped are in the head.
Formatted format_json(const Context& context, const Rows& rows, std::size_t first);

/// One line a row. No cell can start a formula.
Formatted format_csv(const Context& context, const Rows& rows, std::size_t first);

}  // namespace restride::bench
