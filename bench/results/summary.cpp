#include "results/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>

#include "input/text.hpp"
#include "results/console.hpp"
#include "results/figures.hpp"

namespace restride::bench {
namespace {

/// From the best.
enum Grade { ok, idle, slow, failed, wrong };
constexpr std::array<std::string_view, 5> grade_words{"ok", "idle", "SLOW", "FAILED", "WRONG"};

std::ptrdiff_t grade_of(const Identity& who) {
  return std::find(grade_words.begin(), grade_words.end(), who.verdict) - grade_words.begin();
}

/// The first reason for the worst grade stands.
void mark_down(Identity& who, Grade grade, const std::string& reason) {
  if (grade <= grade_of(who)) return;
  who.verdict = grade_words.at(grade);
  who.reason = one_line(reason, 600);
}

template <class Predicate>
Rows select(const Rows& rows, const Predicate& keep) {
  Rows kept;
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(kept), keep);
  return kept;
}

std::string ratio_text(const Ratios& ratios) {
  if (ratios.count() == 0) return {};
  return fmt::format("{:6.3f} {:6.3f} {}", ratios.geometric_mean(), ratios.worst(),
                     ratios.worst_name());
}

std::size_t count_cases(const Rows& rows) {
  std::set<std::string> names;
  for (const Row& row : rows) names.insert(row.operation + "/" + row.name);
  return names.size();
}

void print_group(std::FILE* out, const std::string& title, const Rows& rows) {
  if (rows.empty()) return;
  const std::string baseline = rows.front().baseline();
  std::vector<std::array<std::string, 3>> lines{
      {"", "share of " + baseline, "restride's speed-up over it"}};
  for (const std::string& name : implementations_in(rows)) {
    if (name == baseline || name.starts_with("candidate")) continue;
    lines.push_back({name, ratio_text(speed_ups(rows, name, baseline)),
                     name == "restride" ? "" : ratio_text(speed_ups(rows, "restride", name))});
  }
  const auto has_figures = [](const auto& line) { return !line[1].empty() || !line[2].empty(); };
  if (std::none_of(lines.begin() + 1, lines.end(), has_figures)) return;
  if (lines.size() == 2 && lines[1][2].empty()) lines[0][2].clear();
  std::size_t width = 0;
  for (const auto& line : lines) width = std::max(width, line[1].size());
  const std::size_t cases = count_cases(rows);
  fmt::print(out, "\n{}, {} case{}: geometric mean, then the worst case\n", title, cases,
             cases == 1 ? "" : "s");
  for (const auto& [name, share, speed_up] : lines) {
    fmt::print(out, "  {:<16} {:<{}}{}{}\n", name, share, speed_up.empty() ? 0 : width,
               speed_up.empty() ? "" : "   ", speed_up);
  }
  const Ratios of_floor = floor_shares(rows, "restride");
  if (of_floor.count() == 0) return;
  fmt::print(out, "  {:<16} share of the sector floor\n  {:<16} {}\n", "", "restride",
             ratio_text(of_floor));
}

/// Says the most that the implementation takes beyond a bare launch.
void print_extra_time(std::FILE* out, const Rows& rows, const char* implementation,
                      const char* what) {
  const Row* worst = nullptr;
  double most = 0;
  const Row* launch = nullptr;
  for (const Row& row : rows) {
    if (row.good() && row.implementation == "launch") launch = &row;
    if (!row.good() || row.implementation != implementation || launch == nullptr) continue;
    const double extra = row.timing.median - launch->timing.median;
    if (launch->name == row.name && (worst == nullptr || extra > most)) {
      worst = &row;
      most = extra;
    }
  }
  if (worst == nullptr) return;
  fmt::print(out, "{} costs at most {:+.2f} us beside a bare Kokkos launch ({})\n", what,
             most * 1e6, worst->name);
}

}  // namespace

void print_means(std::FILE* out, const Rows& rows) {
  std::set<std::string> done;
  for (const Row& first : rows) {
    if (!done.insert(first.list).second) continue;
    const Rows list =
        select(rows, [&](const Row& row) { return row.list == first.list && row.good(); });
    const Rows converting = select(list, [](const Row& row) { return row.converts; });
    print_group(out, first.list, list);
    if (converting.size() < list.size()) print_group(out, first.list + ", converting", converting);
  }
}

void print_best_points(std::FILE* out, const Rows& rows) {
  fmt::print(out, "\n");
  for (const std::string& name : implementations_in(rows)) {
    if (name == rows.front().baseline()) continue;
    // A point is as good as its slowest rank.
    std::map<std::string, Rows> points;
    for (const Row& row : rows) {
      if (row.good() && row.implementation == name) points[row.name].push_back(row);
    }
    const Row* best = nullptr;
    for (const auto& point : points) {
      const Row* row = slowest(point.second, name);
      if (best == nullptr || row->gb_per_s() > best->gb_per_s()) best = row;
    }
    if (best == nullptr) continue;
    fmt::print(out, "best point for {}: {} ({:.2f} Gelem/s, {:.1f} GB/s)\n", name, best->name,
               best->per_second(best->elements) / 1e9, best->gb_per_s());
  }
}

void print_call_cost(std::FILE* out, const Rows& rows) {
  fmt::print(out, "\n");
  print_extra_time(out, rows, "restride", "a one-shot call");
  print_extra_time(out, rows, "restride_first", "the first call of a shape");
}

bool print_timer_verdict(std::FILE* out, const Rows& rows, double tolerance_us) {
  if (rows.empty()) return true;
  const auto error = [](const Row& row) { return std::fabs(timer_error_us(row)); };
  const Row& worst = *std::max_element(
      rows.begin(), rows.end(), [&](const Row& a, const Row& b) { return error(a) < error(b); });
  const bool agrees = error(worst) <= tolerance_us;
  fmt::print(
      out,
      "\nthe timer {} within {} us: after an offset of {:.2f} us, the time of a wait of zero, "
      "the largest error is {:.2f} us ({})\n",
      agrees ? "agrees" : "DOES NOT agree", tolerance_us, worst.counters.at("offset_us"),
      error(worst), worst.name);
  return agrees;
}

void judge_ranks(Context& context, const Rows& rows, double tolerance) {
  const std::vector<Ratios> speeds = rank_speeds(context, rows);
  std::set<int> busy;
  for (const Row& row : rows) {
    if (row.timed()) busy.insert(row.rank);
  }
  for (int rank = 0; rank < std::ssize(speeds); ++rank) {
    Identity& who = context.ranks[rank];
    who.verdict = grade_words[ok];
    if (!busy.contains(rank)) mark_down(who, idle, "nothing was measured");
    if (!who.fault.empty()) mark_down(who, failed, who.fault);
    if (speeds[rank].count() > 0 && speeds[rank].geometric_mean() < 1 - tolerance) {
      mark_down(who, slow,
                fmt::format("{:.3f} of the middle rank's speed is below {:g}",
                            speeds[rank].geometric_mean(), 1 - tolerance));
    }
  }
  for (const Row& row : rows) {
    for (const auto& [grade, note] :
         {std::pair{wrong, &row.error}, {failed, &row.fault}, {slow, &row.shortfall}}) {
      if (!note->empty())
        mark_down(context.ranks.at(row.rank), grade, row.full_name() + ": " + *note);
    }
  }
}

std::string worst_reason(const Context& context) {
  const auto& ranks = context.ranks;
  const auto worst = std::max_element(ranks.begin(), ranks.end(),
                                      [](auto& a, auto& b) { return grade_of(a) < grade_of(b); });
  const auto bad =
      std::count_if(ranks.begin(), ranks.end(), [](auto& who) { return grade_of(who) != ok; });
  if (bad == 0) return {};
  return fmt::format("{}{}{}", who_is(context, static_cast<int>(worst - ranks.begin())),
                     worst->reason, bad == 1 ? "" : fmt::format(" ({} ranks are bad)", bad));
}

void print_ranks(std::FILE* out, const Context& context, const Rows& rows) {
  const std::vector<Ratios> speeds = rank_speeds(context, rows);
  const bool rated = std::any_of(speeds.begin(), speeds.end(), std::mem_fn(&Ratios::count));
  fmt::print(out, "\nranks{}\n", rated ? ", with their speed as a share of the middle rank's" : "");
  for (int rank = 0; rank < std::ssize(context.ranks); ++rank) {
    const Identity& who = context.ranks[rank];
    const Ratios& speed = speeds[rank];
    fmt::print(out, "  rank {:<4} {:<6}{:>{}}  {}{}\n", rank, who.verdict,
               speed.count() > 0 ? fmt::format("{:.3f}", speed.geometric_mean()) : "",
               rated ? 6 : 0, who.host,
               who.gpu.empty() ? "" : fmt::format(", {}, {}", who.gpu, who.gpu_id));
  }
}

void print_tally(std::FILE* out, const Rows& rows) {
  const auto count = [&](std::string Row::*note) {
    return std::count_if(rows.begin(), rows.end(),
                         [&](const Row& row) { return !(row.*note).empty(); });
  };
  const auto skipped = count(&Row::skipped);
  const auto tainted = count(&Row::taint);
  fmt::print(out, "\nresults: {} checked, {} wrong{}{}\n", std::ssize(rows) - skipped,
             count(&Row::error), skipped > 0 ? fmt::format("; {} skipped", skipped) : "",
             tainted > 0 ? fmt::format("; {} timed on a throttled or busy machine", tainted) : "");
}

}  // namespace restride::bench
