#pragma once

#include <filesystem>
#include <utility>
#include <vector>

#include "measure/row.hpp"
#include "results/context.hpp"
#include "results/formats.hpp"
#include "results/output_file.hpp"
#include "run/settings.hpp"

namespace restride::bench {

/// What is known of a run before it starts.
Facts first_facts(const RunSettings& settings);

/// Keeps the files of --json and --csv up to date while a run goes on.
class Recorder {
 public:
  Recorder() = default;
  /// Throws `UsageError` if a file can't be written, which is better known before the run.
  explicit Recorder(const RunSettings& settings);

  /// Moves earlier files aside, and returns where to. The files then show a run that hasn't ended.
  [[nodiscard]] std::vector<std::filesystem::path> withdraw(const RunSettings& settings) const;

  void save(const Context& context, const Rows& rows);
  void finish(const Context& context, const Rows& rows, bool succeeded) const;

 private:
  using Format = Formatted (*)(const Context&, const Rows&, std::size_t);

  std::vector<std::pair<OutputFile, Format>> files_;
  std::size_t saved_ = 0;  ///< Rows.
};

}  // namespace restride::bench
