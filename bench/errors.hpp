#pragma once

#include <stdexcept>
#include <string>

namespace restride::bench {

enum ExitCode {
  exit_ok = 0,
  exit_failed = 1,  ///< A wrong result, a failed check, a bad node or a regression.
  exit_usage = 2,
  exit_cannot_run = 3,    ///< No usable GPU, a device fault, or a rank that stopped answering.
  exit_inconclusive = 4,  ///< Other work disturbed the times too much for a verdict.
  exit_interrupted = 130,
};

/// For the end of a run.
inline const char* verdict_of(ExitCode code) {
  if (code == exit_inconclusive) return "INCONCLUSIVE";
  if (code == exit_interrupted) return "INTERRUPTED";
  return code == exit_ok ? "PASS" : "FAIL";
}

/// A bad flag or a bad file.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `body`, and puts `subject` before the message of its `UsageError`.
template <class Body>
auto about(const std::string& subject, const Body& body) {
  try {
    return body();
  } catch (const UsageError& error) {
    throw UsageError(subject + ": " + error.what());
  }
}

/// A reason to pass over one case and go on with the next.
class Skip : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace restride::bench
