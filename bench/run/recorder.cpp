#include "run/recorder.hpp"

#include <fmt/format.h>

#include "measure/space.hpp"
#include "results/formats.hpp"

namespace restride::bench {

Recorder::Recorder(const RunSettings& settings) {
  if (!settings.json.empty()) files_.emplace_back(OutputFile(settings.json), format_json);
  if (!settings.csv.empty()) files_.emplace_back(OutputFile(settings.csv), format_csv);
}

void Recorder::save(const Context& context, const Rows& rows) {
  const double start = now();
  if (start < next_save_) return;
  for (const auto& [file, format] : files_) file.save(format(context, rows));
  // Each save writes every row, so a long run must do it less often to keep its share of the time.
  constexpr double rest_per_work = 10;
  constexpr double negligible = 0.005;
  const double took = now() - start;
  next_save_ = took < negligible ? 0 : now() + rest_per_work * took;
}

void Recorder::finish(const Context& context, const Rows& rows, bool succeeded) const {
  for (const auto& [file, format] : files_) {
    const auto written = file.finish(format(context, rows), succeeded);
    if (written != file.path()) {
      fmt::print(stderr, "the earlier {} is kept; this run's rows are in {}\n",
                 file.path().string(), written.string());
    }
  }
}

}  // namespace restride::bench
