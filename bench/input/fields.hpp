// A case as named fields of text: a row of a case file, a set of flags or a point of a sweep.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "input/case.hpp"

namespace restride::bench {

using Fields = std::map<std::string, std::string, std::less<>>;

/// Every field that a case of this operation can have, in the order of a file's columns.
std::vector<std::string> field_names(Operation operation);

/// Empty and missing fields take their defaults. Throws `UsageError`, naming the field at fault.
Case case_from(Operation operation, const Fields& fields);

/// The inverse of `case_from`. Leaves out the optional fields that have their defaults.
Fields fields_of(const Case& written);

}  // namespace restride::bench
