#include "results/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "results/figures.hpp"

namespace restride::bench {
namespace {

std::string microseconds(const Row& row, const Rows& /*all*/) {
  return fmt::format("{:.2f}", row.timing.median * 1e6);
}

std::string spread(const Row& row, const Rows& /*all*/) {
  return fmt::format("{:.1f}%", row.timing.spread * 100);
}

std::string bandwidth(const Row& row, const Rows& /*all*/) {
  return fmt::format("{:.{}f}", row.gb_per_s(), row.gb_per_s() < 100 ? 2 : 0);
}

std::string share(const Row& row, const Rows& /*all*/) {
  return row.of_memcpy > 0 ? fmt::format("{:.3f}", row.of_memcpy) : "-";
}

std::string floor_share(const Row& row, const Rows& /*all*/) {
  const auto found = row.counters.find(floor_counter);
  return found == row.counters.end() ? "-" : fmt::format("{:.3f}", found->second);
}

std::string element_rate(const Row& row, const Rows& /*all*/) {
  return fmt::format("{:.2f}", row.per_second(row.elements) / 1e9);
}

std::string beyond_launch(const Row& row, const Rows& all) {
  const Row* launch = slowest(all, "launch");
  if (launch == nullptr) return "-";
  return fmt::format("{:+.2f}", (row.timing.median - launch->timing.median) * 1e6);
}

std::string timer_error(const Row& row, const Rows& /*all*/) {
  return fmt::format("{:+.2f}", timer_error_us(row));
}

auto megabytes(std::int64_t Row::*bytes) {
  return [bytes](const Row& row, const Rows&) {
    return fmt::format("{:.{}f}", row.*bytes / 1e6, row.*bytes < 1e6 ? 3 : 1);
  };
}

/// Empty for a row that lacks it.
auto counter(const char* name) {
  return [name](const Row& row, const Rows&) {
    return row.counters.contains(name) ? fmt::format("{:.2f}", row.counters.at(name)) : "";
  };
}

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

constexpr const char* erase_line = "\r\033[K";

}  // namespace

std::string where(const Context& context, int rank) {
  if (context.ranks.size() == 1) return {};
  return fmt::format(" on rank {} ({})", rank, context.ranks.at(rank).host);
}

std::string who_is(const Context& context, int rank) {
  if (context.ranks.size() == 1) return {};
  const Identity& who = context.ranks.at(rank);
  return fmt::format("rank {} on {}{}: ", rank, who.host,
                     who.gpu.empty() ? "" : fmt::format(", GPU {}", who.device));
}

Console::Console(std::FILE* out, TableKind kind, const std::vector<std::string>& names,
                 const std::vector<std::string>& implementations, ConsoleExtras extras)
    : out_(out),
      count_(names.size()),
      extras_(extras),
      baseline_(std::count(implementations.begin(), implementations.end(), "memset") > 0
                    ? "memset"
                    : "memcpy") {
  constexpr std::size_t widest = 64;
  for (const std::string& name : names) name_width_ = std::max(name_width_, name.size());
  name_width_ = std::clamp<std::size_t>(name_width_, 4, widest);
  if (kind == TableKind::sweep) columns_.push_back({"read", "MB", {}, megabytes(&Row::bytes_read)});
  if (kind != TableKind::calls && kind != TableKind::timer) {
    columns_.push_back(
        {kind == TableKind::sweep ? "written" : "size", "MB", {}, megabytes(&Row::bytes_written)});
  }
  for (const std::string& implementation : implementations) add_columns(kind, implementation);
}

void Console::add_columns(TableKind kind, const std::string& implementation) {
  const auto add = [&](const std::string& title, const std::string& unit, const auto& cell) {
    columns_.push_back({title, unit, implementation, cell});
  };
  const bool in_full = implementation == "restride";
  if (kind == TableKind::timer) {
    add("asked", "us", counter("asked_us"));
    add("measured", "us", microseconds);
    add("offset", "us", counter("offset_us"));
    add("error", "us", timer_error);
  } else if (kind == TableKind::calls) {
    add(implementation, "us", microseconds);
    if (in_full) add("", "spread", spread);
    if (implementation != "launch") add("", "extra us", beyond_launch);
  } else if (kind == TableKind::workloads) {
    add(implementation, "us", microseconds);
    if (!in_full) return;
    add("", "spread", spread);
    add("", "/memcpy", share);
    add("planning", "ms", counter(planning_counter));
  } else if (implementation == baseline_) {
    add(implementation, "GB/s", bandwidth);
  } else if (kind == TableKind::sweep) {
    add(implementation, "Gelem/s", element_rate);
    add("", "GB/s", bandwidth);
  } else {
    if (in_full) {
      add(implementation, "us", microseconds);
      add("", "spread", spread);
      add("", "GB/s", bandwidth);
    }
    add(in_full ? "" : implementation, "/" + baseline_, share);
    if (in_full && extras_.floors) add("", "/floor", floor_share);
  }
}

void Console::show_progress(std::size_t index, const std::string& activity) const {
  if (on_terminal()) fmt::print(stderr, "{}{}/{} {:.60}", erase_line, index + 1, count_, activity);
}

void Console::print_line(const std::string& number, const std::string& name,
                         const std::function<std::string(const Column&)>& cell) const {
  std::string line = fmt::format("{:>{}} {:<{}}", number, 2 * std::to_string(count_).size() + 1,
                                 name, name_width_);
  for (const Column& column : columns_) {
    const std::size_t narrowest = column.unit == "us" ? 9 : 7;
    line += fmt::format(" {:>{}}", cell(column),
                        std::max({column.title.size(), column.unit.size(), narrowest}));
  }
  line.erase(line.find_last_not_of(' ') + 1);
  fmt::print(out_, "{}\n", line);
}

void Console::print_case(std::size_t index, const Context& context, const Rows& rows) {
  if (on_terminal()) fmt::print(stderr, "{}", erase_line);
  if (rows.empty()) return;
  if (!std::exchange(has_header_, true)) {
    print_line("", "", [](const Column& column) { return column.title; });
    print_line("", "case", [](const Column& column) { return column.unit; });
  }
  print_line(fmt::format("{}/{}", index + 1, count_), rows.front().name,
             [&](const Column& column) -> std::string {
               if (column.implementation.empty()) return column.cell(rows.back(), rows);
               const bool wrong = std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
                 return row.implementation == column.implementation && !row.error.empty();
               });
               if (wrong) return "WRONG";
               const Row* row = slowest(rows, column.implementation);
               return row == nullptr ? "-" : column.cell(*row, rows);
             });
  print_notes(context, rows);
  std::fflush(out_);
}

void Console::print_notes(const Context& context, const Rows& rows) const {
  if (extras_.explains) fmt::print(out_, "    {}\n", rows.front().description);
  int warned_rank = -1;
  for (const Row& row : rows) {
    const std::string who = row.implementation + where(context, row.rank);
    const bool candidate = row.implementation.starts_with("candidate");
    if (row.operation == memory_operation && row.timed()) {
      fmt::print(out_, "    {}: {}\n", who, row.label);
    } else if ((extras_.explains || candidate) && !row.label.empty() && row.rank == 0) {
      fmt::print(out_, "    {:<15} {:>5}  {}\n", row.implementation, share(row, rows), row.label);
    }
    if (!row.error.empty()) fmt::print(out_, "    WRONG {}: {}\n", who, row.error);
    if (!row.skipped.empty()) {
      fmt::print(out_, "    skipped{}{}: {}\n", row.implementation.empty() ? "" : " ", who,
                 row.skipped);
    }
    if (!row.taint.empty() && std::exchange(warned_rank, row.rank) != row.rank) {
      fmt::print(out_, "    warning{}: {}, so these times may be too long\n",
                 where(context, row.rank), row.taint);
    }
  }
}

}  // namespace restride::bench
