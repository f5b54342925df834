#include "run/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "errors.hpp"
#include "input/case_file.hpp"
#include "input/file.hpp"
#include "input/random.hpp"
#include "input/suites.hpp"
#include "input/text.hpp"
#include "measure/host_memory.hpp"
#include "measure/space.hpp"

namespace restride::bench {
namespace {

void append(std::vector<Job>& jobs, std::string_view list, const std::vector<Case>& cases) {
  for (const Case& work : cases) jobs.push_back({std::string(list), work});
}

void append_suite(std::vector<Job>& jobs, Operation operation, std::string_view name) {
  const Suite& suite = find_suite(operation, name);
  append(jobs, suite.name, suite.cases());
}

/// The size of the tour's arrays, and the least that a CPU takes of it.
constexpr std::int64_t tour_bytes = std::int64_t{256} << 20;
constexpr std::int64_t least_host_bytes = tour_bytes / 8;

std::vector<Job> tour_of(std::int64_t bytes) {
  std::vector<Job> jobs = both_suites("tour");
  for (Job& job : jobs) job.work = scaled(job.work, static_cast<double>(bytes) / tour_bytes);
  return jobs;
}

}  // namespace

void require_distinct_names(const std::vector<Job>& jobs) {
  std::map<std::string, std::string> lists;
  for (const Job& job : jobs) {
    if (const auto [first, fresh] = lists.emplace(job.work.name, job.list); !fresh) {
      throw UsageError(fmt::format("both {} and {} have a case {}; rename one, or run them apart",
                                   first->second, job.list, quoted_text(job.work.name)));
    }
  }
}

std::vector<Job> select_jobs(Operation operation, const Selection& selection, std::uint64_t seed,
                             Place place) {
  std::vector<Job> jobs;
  for (const std::string& suite : selection.suites) append_suite(jobs, operation, suite);
  for (const std::string& file : selection.files) {
    append(jobs, std::filesystem::path(file).filename().string(),
           parse_cases(operation, read_file(file, max_case_file_mib), file));
  }
  append(jobs, fmt::format("random, seed {}", seed), random_copies(selection.random, seed));
  append(jobs, fmt::format("random strided, seed {}", seed),
         random_strided(operation, selection.random_strided, seed));
  if (!selection.fields.empty()) {
    Fields fields = selection.fields;
    fields.emplace("dtype", "f32");
    append(jobs, to_string(operation), {case_from(operation, fields)});
  }
  require_distinct_names(jobs);
  if (jobs.empty() && operation == Operation::fill) append_suite(jobs, operation, "fill");
  if (jobs.empty()) {
    jobs = tour_jobs(place);
    std::erase_if(jobs, [&](const Job& job) { return job.work.operation != operation; });
  }
  return jobs;
}

std::vector<Job> both_suites(const std::string& name) {
  std::vector<Job> jobs;
  for (const Operation operation : {Operation::add, Operation::copy})
    append_suite(jobs, operation, name);
  return jobs;
}

std::vector<Job> tour_jobs(Place place) {
  return tour_of(place == Place::host ? least_host_bytes : tour_bytes);
}

std::vector<Job> check_jobs(Place place, int sharers) {
  if (place == Place::device) {
    std::vector<Job> links;
    append_suite(links, Operation::copy, "transfer");
    std::erase_if(links, [](const Job& job) { return !job.work.name.ends_with("_flat_pinned"); });
    std::vector<Job> jobs = tour_jobs(place);
    jobs.insert(jobs.end(), links.begin(), links.end());
    return jobs;
  }
  // An add takes four arrays with the oracle's, and twice the cache is read to empty it.
  const std::int64_t room = (HostShare(sharers).available() - 2 * host_cache_bytes(1)) / 5;
  std::int64_t bytes = 2 * host_cache_bytes(sharers);
  while (bytes > room && bytes > least_host_bytes) bytes /= 2;
  return tour_of(std::max(bytes, least_host_bytes));
}

}  // namespace restride::bench
