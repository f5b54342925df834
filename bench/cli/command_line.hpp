#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/commands.hpp"

namespace restride::bench {

/// `arguments` leave out the program's name. Gives nothing after --help or --version, whose text it
/// prints if `speak` is set. Throws `UsageError`.
std::optional<Invocation> parse_command_line(const std::vector<std::string>& arguments, bool speak);

}  // namespace restride::bench
