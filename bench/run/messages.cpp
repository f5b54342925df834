#include "run/messages.hpp"

#include <nlohmann/json.hpp>

namespace restride::bench {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, median, spread, min, max, samples, preempted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, list, operation, name, implementation, rank, description,
                                   label, elements, bytes_read, bytes_written, converts, timing,
                                   of_memcpy, counters, error, skipped, refused, fault, taint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, host, gpu, gpu_id, device, devices, model)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, who, rows)

std::string encode(const Report& report) {
  return json(report).dump(-1, ' ', false, json::error_handler_t::replace);
}

Report decode_report(const std::string& message) { return json::parse(message).get<Report>(); }

}  // namespace restride::bench
