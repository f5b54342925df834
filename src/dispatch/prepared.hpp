// A call, checked, simplified and planned once for all calls with its key.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <restride/workspace.hpp>

#include "core/overlap.hpp"
#include "dispatch/key.hpp"
#include "dispatch/launch.hpp"
#include "transfer/route.hpp"

namespace restride::detail {

enum class Action {
  nothing,
  launch,
  request,    ///< Of the device's copy engine, for one dense run.
  stage,      ///< Through a workspace, between host and device.
  hand_over,  ///< To the other kind of execution space, once this instance has finished its work.
};

/// Any number of threads may run one at once.
class Prepared {
 public:
  /// Throws `Error` for whatever is wrong with the call.
  Prepared(const Executor& exec, const Call& call, const Key& key, const Request& request);

  [[nodiscard]] bool fits(const Key& key) const {
    const auto words = key.words();
    if (words.size() != key_.size()) return false;
    std::uint64_t differs = 0;
    for (std::size_t k = 0; k < words.size(); ++k) differs |= words[k] ^ key_[k];
    return differs == 0;
  }

  /// Throws `Error` if the output of a call that fits shares an element with an input.
  void check_apart(const Call& call) const {
    for (int k = src_operand; k <= inputs_; ++k) {
      const auto address = [](const Array& x) { return reinterpret_cast<std::uintptr_t>(x.data); };
      const auto gap = static_cast<std::int64_t>(address(array_of(call, problem.operation, k)) -
                                                 address(call.dst()));
      if (gap > spans_meet_[k].above && gap < spans_meet_[k].below) check_interleaved(call, k, gap);
    }
  }

  Request request;
  Action action = Action::nothing;
  transfer::Route route = {};  ///< Where it stages.
  Problem problem;
  Launches launches;
  /// If not 0, the call is one dense run that the platform's memcpy or memset does sooner than
  /// those.
  std::size_t run_bytes = 0;

 private:
  void choose_action(const Executor& exec, const Call& call, const Operation& operation);
  void check_interleaved(const Call& call, int input, std::int64_t gap) const;

  /// The bytes from the output's address to an input's at which their spans meet.
  struct Gaps {
    std::int64_t above = 0;
    std::int64_t below = 0;
    ClearedDistances cleared;  ///< Whether a gap is 0 is part of the key, and so checked already.
  };

  std::vector<std::uint64_t> key_;
  int inputs_ = 0;
  std::array<Gaps, max_operands> spans_meet_;
};

Request make_request(const Executor& exec, const Call& call, const Options& options);

}  // namespace restride::detail
