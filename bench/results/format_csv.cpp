#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <span>

#include "input/table.hpp"
#include "results/formats.hpp"

namespace restride::bench {
namespace {

constexpr std::array counter_columns{
    "sm_mhz",    "memory_mhz",  "throttled", "other_processes", "asked_us",
    "offset_us", floor_counter, "sector_MB", "floor_GB_per_s",  planning_counter};

std::vector<std::string> cells_of(const Context& context, const Row& row) {
  const Identity& who = context.ranks.at(row.rank);
  const auto figure = [&](double value) { return row.timed() ? fmt::format("{:.6g}", value) : ""; };
  const char* status = !row.error.empty()      ? "wrong"
                       : !row.timed()          ? "skipped"
                       : !row.fault.empty()    ? "failed"
                       : row.shortfall.empty() ? "ok"
                                               : "slow";
  std::vector<std::string> cells{row.operation,
                                 row.name,
                                 row.implementation,
                                 status,
                                 figure(row.timing.median * 1e6),
                                 figure(row.timing.spread),
                                 std::to_string(row.timing.samples),
                                 figure(row.gb_per_s()),
                                 row.of_memcpy > 0 ? figure(row.of_memcpy) : "",
                                 figure(row.per_second(row.elements)),
                                 std::to_string(row.elements),
                                 std::to_string(row.bytes_read),
                                 std::to_string(row.bytes_written),
                                 std::to_string(row.bytes_read + row.bytes_written),
                                 std::to_string(row.rank),
                                 who.host,
                                 who.gpu,
                                 who.gpu_id,
                                 row.description,
                                 row.label,
                                 row.error + row.skipped + row.fault + row.shortfall};
  for (const char* name : counter_columns) {
    cells.push_back(row.counters.contains(name) ? figure(row.counters.at(name)) : "");
  }
  cells.insert(cells.end(), {context.verdict, who.verdict, row.taint});
  for (std::string& cell : cells) cell = as_text(cell);
  return cells;
}

}  // namespace

Formatted format_csv(const Context& context, const Rows& rows, std::size_t first) {
  Formatted text{
      fmt::format(
          "op,case,impl,status,time_us,spread,samples,GB_per_s,of_memcpy,elements_per_s,elements,"
          "bytes_read,bytes_written,bytes_rw,rank,host,gpu,gpu_id,description,plan,message,{},"
          "verdict,rank_verdict,disturbed\n",
          fmt::join(counter_columns, ",")),
      {}};
  for (const Row& row : std::span(rows).subspan(first))
    text.rows += csv_line(cells_of(context, row));
  return text;
}

}  // namespace restride::bench
