// Nodes' names, and lists of them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace restride::bench {

inline constexpr std::size_t max_hosts = 1'000'000;
inline constexpr std::size_t max_host_file_mib = 16;

/// Throws `UsageError` unless the text is a host's name, which is safe in a command or a path.
std::string host_from(std::string_view text);

/// Up to the first dot, as Slurm names a node.
std::string short_name(const std::string& host);

/// Names and Slurm's ranges, such as `gpu[001-064,070]`: one a line, or all on one between commas
/// or spaces. A heading, `#` comments and a host file's counts, as `slots=4` or `:4`, are passed
/// over.
std::vector<std::string> parse_hosts(std::string_view text);

/// The hosts in the file of that name, or if there is none, in the text itself.
std::vector<std::string> read_hosts(const std::string& file_or_list);

}  // namespace restride::bench
