#include "measure/host_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "errors.hpp"
#include "input/text.hpp"
#include "measure/space.hpp"

namespace restride::bench {
namespace {

namespace fs = std::filesystem;

/// The number after `label`, or with no label the first in the file.
std::optional<std::int64_t> number_in(const fs::path& path, const std::string& label = {}) {
  std::ifstream file(path);
  for (std::string word; word != label && file >> word;) {
  }
  std::int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct GroupFiles {
  std::string controller;  ///< As /proc/self/cgroup names it; also its folder.
  const char* limit;
  const char* usage;
  std::string total;  ///< Starts the statistics that include the groups below.
};

/// What is left under the limits on this process's control groups, as Slurm and containers set.
std::int64_t left_in_groups(const GroupFiles& files, fs::path group) {
  std::int64_t left = std::numeric_limits<std::int64_t>::max();
  for (;; group = group.parent_path()) {
    const fs::path folder = fs::path("/sys/fs/cgroup") / files.controller / group;
    if (const auto limit = number_in(folder / files.limit)) {
      std::int64_t used = number_in(folder / files.usage).value_or(0);
      // Cached files give way.
      for (const char* cache : {"active_file", "inactive_file"})
        used -= number_in(folder / "memory.stat", files.total + cache).value_or(0);
      left = std::min(left, *limit - std::max<std::int64_t>(used, 0));
    }
    if (group.empty()) return left;
  }
}

std::int64_t free_host_bytes() {
  static const std::array<GroupFiles, 2> versions{
      {{"memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
       {"", "memory.max", "memory.current", ""}}};
  constexpr std::int64_t plenty_kib = std::int64_t{1} << 50;
  std::int64_t left = number_in("/proc/meminfo", "MemAvailable:").value_or(plenty_kib) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t path = line.find(":/", first);
    if (path == std::string::npos) continue;
    const auto controllers = split(line.substr(first, path - first), ",");
    for (const GroupFiles& files : versions) {
      if (std::count(controllers.begin(), controllers.end(), files.controller) > 0)
        left = std::min(left, left_in_groups(files, line.substr(path + 2)));
    }
  }
  return left;
}

}  // namespace

void require_memory(std::int64_t bytes, std::int64_t available, const char* kind) {
  if (bytes <= available) return;
  throw Skip(fmt::format("needs {:.2f} GB of {} memory, and {:.2f} GB is available", bytes / 1e9,
                         kind, available / 1e9));
}

std::int64_t usable_part(std::int64_t free_bytes) {
  const std::int64_t spare = std::max(free_bytes / 20, std::int64_t{16} << 20);
  return std::max<std::int64_t>(free_bytes - spare, 0) / page_bytes * page_bytes;
}

HostShare::HostShare(int sharers) : free_at_start_(free_host_bytes() / sharers) {}

std::int64_t HostShare::available() const {
  // Other programs may have grown since.
  return std::min(usable_part(free_at_start_) - *taken_, usable_part(free_host_bytes()));
}

std::shared_ptr<void> HostShare::take(std::int64_t bytes, const char* kind) const {
  require_memory(bytes, available(), kind);
  *taken_ += bytes;
  return {nullptr, [taken = taken_, bytes](void*) { *taken -= bytes; }};
}

std::byte* HostBuffer::resize(std::int64_t bytes) {
  if (data_ && bytes == bytes_) return data_.get();
  data_.reset();
  taken_.reset();
  taken_ = share_.take(bytes, "host");
  const std::int64_t pages = (bytes + page_bytes - 1) / page_bytes;
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(page_bytes, pages * page_bytes)));
  if (!data_) throw Skip(fmt::format("can't allocate {:.2f} GB of host memory", bytes / 1e9));
  bytes_ = bytes;
  return data_.get();
}

}  // namespace restride::bench
