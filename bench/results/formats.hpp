// A run's results as the text of a file.
#pragma once

#include <string>

#include "measure/row.hpp"
#include "results/context.hpp"

namespace restride::bench {

/// Written by Google Benchmark's own reporter.
std::string format_json(const Context& context, const Rows& rows);

/// One line a row. No cell can start a formula.
std::string format_csv(const Context& context, const Rows& rows);

}  // namespace restride::bench
