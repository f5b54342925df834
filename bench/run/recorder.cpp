#include "run/recorder.hpp"

#include <fmt/format.h>

#include <restride/version.hpp>

#include "results/json.hpp"

namespace restride::bench {

Facts first_facts(const RunSettings& settings) {
  Facts facts = settings.facts;
  facts.insert({{"restride_format", std::to_string(result_format)},
                {"restride_version", std::string(version)},
                {"command", settings.command},
                {"space", settings.place == Place::device ? "device" : "host"},
                {"cache", settings.sampling.hot ? "hot" : "cold"},
                {"seed", std::to_string(settings.seed)}});
  return facts;
}

Recorder::Recorder(const RunSettings& settings) {
  const bool in_place = settings.gives_verdict;
  if (!settings.json.empty()) files_.emplace_back(OutputFile(settings.json, in_place), format_json);
  if (!settings.csv.empty()) files_.emplace_back(OutputFile(settings.csv, in_place), format_csv);
}

std::vector<std::filesystem::path> Recorder::withdraw(const RunSettings& settings) const {
  std::vector<std::filesystem::path> earlier;
  for (const auto& entry : files_) {
    if (const auto moved = entry.first.set_aside()) earlier.push_back(*moved);
  }
  Context context{first_facts(settings), {}};
  context.ranks.emplace_back().host = settings.node;
  for (const auto& [file, format] : files_) file.save(format(context, {}, 0).whole());
  return earlier;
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
