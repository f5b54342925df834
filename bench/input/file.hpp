#pragma once

#include <cstddef>
#include <string>

namespace restride::bench {

/// Throws `UsageError` if the file can't be read or is longer than `max_mib`.
std::string read_file(const std::string& path, std::size_t max_mib);

}  // namespace restride::bench
