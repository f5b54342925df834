// Rows on their way between ranks.
#pragma once

#include <string>

#include "measure/row.hpp"

namespace restride::bench {

std::string encode(const Rows& rows);
Rows decode_rows(const std::string& message);

}  // namespace restride::bench
