#include "run/recorder.hpp"

#include <fmt/format.h>

namespace restride::bench {

Recorder::Recorder(const RunSettings& settings) {
  if (!settings.json.empty()) files_.emplace_back(OutputFile(settings.json), format_json);
  if (!settings.csv.empty()) files_.emplace_back(OutputFile(settings.csv), format_csv);
}

void Recorder::save(const Context& context, const Rows& rows) {
  for (const auto& [file, format] : files_) {
    const Formatted text = format(context, rows, saved_);
    saved_ == 0 ? file.save(text.whole()) : file.extend(text.tail.size(), text.rows + text.tail);
  }
  saved_ = rows.size();
}

void Recorder::finish(const Context& context, const Rows& rows, bool succeeded) const {
  for (const auto& [file, format] : files_) {
    const auto written = file.finish(format(context, rows, 0).whole(), succeeded);
    if (written != file.path()) {
      fmt::print(stderr, "the earlier {} is kept; this run's rows are in {}\n",
                 file.path().string(), written.string());
    }
  }
}

}  // namespace restride::bench
