// What a rank tells rank 0.
#pragma once

#include <string>

#include "measure/row.hpp"
#include "results/context.hpp"

namespace restride::bench {

struct Report {
  Identity who;
  Rows rows;
};

std::string encode(const Report& report);
Report decode_report(const std::string& message);

}  // namespace restride::bench
