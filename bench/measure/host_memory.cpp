#include "measure/host_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "errors.hpp"
#include "measure/space.hpp"

namespace restride::bench {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

std::int64_t system_available() {
  std::ifstream info("/proc/meminfo");
  for (std::string word; info >> word;) {
    if (std::int64_t kib = 0; word == "MemAvailable:" && info >> kib) return kib * 1024;
  }
  return unlimited;
}

/// The tightest limit on this process's control group or a parent, as Slurm and containers set.
std::int64_t group_limit() {
  std::int64_t tightest = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      std::int64_t limit = 0;
      if (std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> limit) {
        tightest = std::min(tightest, limit);
      }
      if (group.empty()) break;
    }
  }
  return tightest;
}

}  // namespace

void require_memory(std::int64_t bytes, std::int64_t available, const char* kind) {
  if (bytes <= available) return;
  throw Skip(fmt::format("needs {:.2f} GB of {} memory, and {:.2f} GB is available", bytes / 1e9,
                         kind, available / 1e9));
}

std::int64_t available_host_bytes(int sharers) {
  // A tenth is left for the rest of the program and the system.
  return std::min(system_available(), group_limit()) / 10 * 9 / sharers;
}

std::byte* HostBuffer::resize(std::int64_t bytes) {
  if (data_ && bytes == bytes_) return data_.get();
  data_.reset();
  require_memory(bytes, available_host_bytes(sharers_), "host");
  const std::int64_t pages = (bytes + page_bytes - 1) / page_bytes;
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(page_bytes, pages * page_bytes)));
  if (!data_) throw Skip(fmt::format("can't allocate {:.2f} GB of host memory", bytes / 1e9));
  bytes_ = bytes;
  return data_.get();
}

}  // namespace restride::bench
