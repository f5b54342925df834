#include "run/messages.hpp"

#include <nlohmann/json.hpp>

namespace restride::bench {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, median, spread, min, max, samples, preempted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, list, operation, name, implementation, rank, description,
                                   label, elements, bytes_read, bytes_written, converts, timing,
                                   of_memcpy, counters, error, skipped, refused, taint)

std::string encode(const Rows& rows) {
  return json(rows).dump(-1, ' ', false, json::error_handler_t::replace);
}

Rows decode_rows(const std::string& message) { return json::parse(message).get<Rows>(); }

}  // namespace restride::bench
