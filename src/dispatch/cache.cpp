#include "dispatch/cache.hpp"

#include <cstdint>
#include <iterator>
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "core/simplify.hpp"

namespace restride::detail {
namespace {

struct Entry {
  Problem problem;
  Request request;
  Launches launches;
};

auto choices_of(const Request& request) {
  const Options& options = request.options;
  return std::tie(options.kernel, options.access, options.tile.src, options.tile.dst, options.teams,
                  options.team_size, request.on_device, request.concurrency, request.element_bytes,
                  request.parts, request.gpu);
}

struct Cache {
  std::mutex guard;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Entry>> entries;
};

}  // namespace

std::shared_ptr<const Launches> cached_launches(const Problem& problem, const Request& request) {
  // Never destroyed, so that static destructors can still copy. A lock that is taken is passed by,
  // since in a forked child it would never be released.
  static Cache& cache = *new Cache;
  const std::uint64_t hash =
      mixed(hash_of(problem), request.on_device, request.options.kernel, request.concurrency);
  Request effort = request;
  effort.hasty = request.on_device;
  if (const std::unique_lock lock(cache.guard, std::try_to_lock); lock) {
    const auto found = cache.entries.find(hash);
    if (found != cache.entries.end() && same_problem(found->second->problem, problem) &&
        found->second->problem.origin == problem.origin &&
        choices_of(found->second->request) == choices_of(request)) {
      if (!found->second->request.hasty) return {found->second, &found->second->launches};
      effort.hasty = false;
    }
  }
  const auto entry =
      std::make_shared<const Entry>(Entry{problem, effort, plan_launches(problem, effort)});
  if (const std::unique_lock lock(cache.guard, std::try_to_lock); lock) {
    // Any entry may go: a loop over too many shapes then still finds most of them.
    if (cache.entries.size() >= max_cached_plans) {
      cache.entries.erase(std::next(cache.entries.begin(), hash % max_cached_plans));
    }
    cache.entries[hash] = entry;
  }
  return {entry, &entry->launches};
}

}  // namespace restride::detail
