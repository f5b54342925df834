#include "run/world.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "measure/progress.hpp"
#include "measure/space.hpp"

namespace restride::bench {
namespace {

// A message to rank 0 starts with one of these.
constexpr const char* yes = "Y";
constexpr const char* no = "N";
constexpr const char* text = "T";
constexpr const char* finishing = "F";
constexpr const char* leaving = "L";

World::Texts texts_of(World::Texts messages) {
  for (std::string& message : messages) message.erase(0, 1);
  return messages;
}

}  // namespace

bool wait_until(const std::function<bool()>& done, double seconds) {
  for (const double start = now();;) {
    note_progress();
    const double waited = now() - start;
    if (done()) return true;
    if (waited > seconds) return false;
    // Spinning would take a core from the ranks that are still measuring.
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::clamp(waited / 100, 50e-6, 2e-3)));
  }
}

void World::meet(const std::string& host) {
  hosts = gather(host);
  rank == 0 ? tell_all(host) : hosts.push_back(hear());
}

bool World::any(bool mine) {
  if (rank == 0) return answer_any(mine, collect());
  send(0, mine ? yes : no);
  return hear() == yes;
}

World::Texts World::gather(const std::string& mine) {
  if (rank != 0) {
    send(0, text + mine);
    return {};
  }
  Texts all = texts_of(collect());
  all[0] = mine;
  return all;
}

int World::finish(const std::function<int()>& decide) {
  if (rank != 0) {
    send(0, finishing);
    return std::stoi(hear());
  }
  collect();
  const int code = decide();
  tell_all(std::to_string(code));
  return code;
}

void World::leave(const std::string& reason) {
  send(0, leaving + reason);
  for (;;) hear();
}

void World::serve(const std::function<void(const Texts&)>& take) {
  for (;;) {
    const Texts messages = collect();
    const std::string& one = *std::max_element(messages.begin(), messages.end());
    if (one.empty() || one == finishing) return;
    if (one.starts_with(text)) {
      take(texts_of(messages));
    } else {
      answer_any(false, messages);
    }
  }
}

World::Texts World::collect() {
  Texts messages(size);
  std::vector<int> awaited;
  for (int other = 1; other < size; ++other) {
    if (!lost.contains(other)) awaited.push_back(other);
  }
  const auto has_answered = [&](int other) {
    try {
      messages[other] = poll(other).value_or("");
    } catch (const RankLost& gone) {
      messages[other] = leaving + std::string(gone.what());
    }
    return !messages[other].empty();
  };
  wait_until(
      [&] {
        std::erase_if(awaited, has_answered);
        return awaited.empty();
      },
      timeout);
  for (const int other : awaited)
    messages[other] = fmt::format("{}has not answered for {} s", leaving, timeout);
  for (int other = 1; other < size; ++other) {
    if (messages[other].starts_with(leaving))
      lost[other] = std::exchange(messages[other], {}).substr(1);
  }
  if (outlives_losses || lost.empty()) return messages;
  throw RankLost(fmt::format("{}: {}", named(lost.begin()->first), lost.begin()->second));
}

bool World::answer_any(bool mine, const Texts& messages) {
  const bool found = mine || std::count(messages.begin(), messages.end(), yes) > 0;
  tell_all(found ? yes : no);
  return found;
}

void World::tell_all(const std::string& message) {
  for (int other = 1; other < size; ++other) send(other, message);
}

std::string World::hear() {
  // Rank 0 may need one timeout to find that it hangs itself, and one to wait for another rank.
  const double patience = 2 * timeout + 2;
  std::optional<std::string> message;
  try {
    if (wait_until([&] { return (message = poll(0)).has_value(); }, patience))
      return message.value_or("");
  } catch (const RankLost& gone) {
    throw RankLost(fmt::format("{}: {}", named(0), gone.what()));
  }
  throw RankLost(fmt::format("{}: has not answered for {} s", named(0), patience));
}

std::string World::named(int whom) const {
  return fmt::format("rank {}{}", whom, whom < std::ssize(hosts) ? " on " + hosts[whom] : "");
}

}  // namespace restride::bench
