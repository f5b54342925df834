#include "fleet/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <thread>

#include "errors.hpp"
#include "fleet/hosts.hpp"
#include "input/text.hpp"

namespace restride::bench {
namespace {

constexpr std::size_t longest_reason = 300;

/// What its verdict says of a rank.
std::optional<Finding> finding_of(const Identity& who) {
  if (who.verdict.empty() || who.verdict == "ok") return {};
  const Fault fault = who.verdict == "WRONG"  ? Fault::wrong
                      : who.verdict == "SLOW" ? Fault::slow
                                              : Fault::failed;
  const std::string reason = who.reason.empty() ? "its verdict is " + who.verdict : who.reason;
  return Finding{fault, one_line(reason, longest_reason)};
}

/// Why a run fails all of its ranks; empty if it doesn't.
std::string common_failure(const Facts& facts, bool blames_a_rank) {
  const std::string verdict = fact(facts, "verdict");
  if (verdict == "PASS" || (verdict == "FAIL" && blames_a_rank)) return {};
  if (verdict.empty()) {
    // Release 0.1 and bench/peers write no verdicts.
    const bool owes_one = !fact(facts, "restride_version").starts_with("0.1.") &&
                          fact(facts, "command").starts_with("restride-bench");
    return owes_one ? "the run did not finish" : "";
  }
  const std::string reason = fact(facts, "reason");
  return one_line(reason.empty() ? "the run's verdict is " + verdict : reason, longest_reason);
}

std::vector<Device> devices_of(const StoredRun& run, const std::vector<Identity>& ranks) {
  std::vector<Device> found;
  for (const Identity& who : ranks) {
    const std::string number = std::to_string(who.device < 0 ? std::ssize(found) : who.device);
    const bool numbered = !who.gpu.empty() && who.device >= 0;
    found.push_back({host_from(who.host), one_line(who.model, longest_reason),
                     who.gpu.empty() ? "" : (who.gpu_id.empty() ? number : who.gpu_id),
                     numbered           ? "GPU " + number + ": "
                     : ranks.size() > 1 ? fmt::format("rank {}: ", found.size())
                                        : "",
                     finding_of(who)});
  }
  std::vector<bool> measured(found.size());
  for (const StoredRow& row : run.rows) {
    if (row.rank < 0 || row.rank >= std::ssize(found))
      throw UsageError(fmt::format("the row {} is of no rank", quoted_text(row.name)));
    measured[row.rank] = true;
    std::optional<Finding>& finding = found[row.rank].finding;
    if (!row.correct && !(finding && finding->fault == Fault::wrong))
      finding = {Fault::wrong, one_line(row.name + ": " + row.error, longest_reason)};
  }
  const std::string failure = common_failure(
      run.facts, std::any_of(found.begin(), found.end(), [](auto& one) { return one.finding; }));
  for (std::size_t rank = 0; rank < found.size(); ++rank) {
    if (found[rank].finding || (failure.empty() && measured[rank])) continue;
    found[rank].finding = {Fault::failed, failure.empty() ? "nothing was measured" : failure};
  }
  return found;
}

std::vector<std::string> files_in(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, no_folder)) {
      if (entry.path().extension() == ".json") files.push_back(entry.path());
    }
    if (no_folder) files.push_back(path);
  }
  return files;
}

}  // namespace

void Survey::add(const StoredRun& run) {
  const std::vector<Identity> ranks = ranks_of(run);
  const std::vector<Device> found = devices_of(run, ranks);
  for (const StoredRow& row : run.rows) {
    const auto key = key_of(run.facts, ranks[row.rank], row);
    if (!key) continue;
    cases[*key].push_back({static_cast<std::uint32_t>(devices.size() + row.rank),
                           static_cast<float>(std::clamp(row.timing.median, 1e-12, 1e12)),
                           static_cast<float>(standard_error(row.timing)), row.disturbed});
  }
  devices.insert(devices.end(), found.begin(), found.end());
}

Norms Survey::norms() const {
  Norms all;
  for (const auto& [key, samples] : cases) {
    std::vector<double> seconds;
    for (const Sample& sample : samples) {
      if (!devices[sample.device].finding) seconds.push_back(sample.seconds);
    }
    if (!seconds.empty()) all[key] = norm_of(std::move(seconds));
  }
  return all;
}

Survey survey_files(const std::vector<std::string>& paths) {
  const std::vector<std::string> files = files_in(paths);
  Survey survey;
  std::mutex mutex;
  std::atomic<std::size_t> next = 0;
  const auto read_some = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      try {
        const StoredRun run = read_results(files[i]);
        const std::lock_guard lock(mutex);
        survey.add(run);
      } catch (const UsageError& error) {
        const std::lock_guard lock(mutex);
        survey.unreadable[files[i]] = error.what();
      }
    }
  };
  // Parsing is nearly all of the time. A login node is shared, so this takes only a few cores.
  std::vector<std::thread> readers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  for (std::thread& reader : readers) reader = std::thread(read_some);
  for (std::thread& reader : readers) reader.join();
  return survey;
}

}  // namespace restride::bench
