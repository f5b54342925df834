#include "exchange/mail.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "exchange/calls.hpp"

namespace restride::detail::exchange {
namespace {

constexpr int meanings = direction_count + 1;
static_assert(2 * meanings <= Line::greeting);

constexpr double seconds_between_looks = 0.01;

constexpr std::array<const char*, direction_count> names{"forward", "backward", "fold", "fold_min",
                                                         "fold_max"};

Letter letter_of(std::span<const Message> messages, int peer, bool sends) {
  const auto found = std::ranges::lower_bound(messages, peer, {}, &Message::peer);
  if (found != messages.end() && found->peer == peer) return {*found, sends};
  return {{peer, 0, false, {{nullptr, 0}}}, sends};
}

}  // namespace

std::vector<Letter> letters_for(int rank, std::span<const int> peers,
                                std::span<const Message> receives, std::span<const Message> sends) {
  std::vector<Letter> letters;
  letters.reserve(2 * peers.size());
  for (const int peer : peers) letters.push_back(letter_of(receives, peer, false));
  // Each rank starts with the peer after itself, so that they don't all send to the same one first.
  const auto later = std::ranges::upper_bound(peers, rank) - peers.begin();
  for (std::size_t k = 0; k < peers.size(); ++k)
    letters.push_back(letter_of(sends, peers[(later + k) % peers.size()], true));
  return letters;
}

int Mail::tag_of(Direction direction) const {
  return line_.first_tag + (odd_ ? meanings : 0) + static_cast<int>(direction);
}

void Mail::start(Direction direction, std::span<Letter> letters, const Shifts& shifts) {
  odd_ = !odd_;
  direction_ = direction;
  letters_ = letters;
  next_look_ = 0;
  disagreement_.clear();
  under_way_.assign(letters.size(), MPI_REQUEST_NULL);
  for (std::size_t k = 0; k < letters.size(); ++k)
    letters[k].post(shifts, tag_of(direction), line_.ranks->comm(), &under_way_[k]);
}

bool Mail::has_arrived() {
  if (have_ended(under_way_)) {
    under_way_.clear();
    waste_.clear();
    return true;
  }
  const double now = MPI_Wtime();
  if (now < next_look_) return false;
  for (std::size_t k = 0; next_look_ != 0 && !letters_[k].sends(); ++k)
    look_for_other_directions(k);
  next_look_ = MPI_Wtime() + seconds_between_looks;
  return false;
}

void Mail::look_for_other_directions(std::size_t letter) {
  const int peer = letters_[letter].peer();
  MPI_Comm comm = line_.ranks->comm();
  MPI_Request& request = under_way_[letter];
  if (have_ended({&request, 1})) return;
  for (int meaning = 0; meaning < meanings; ++meaning) {
    const auto theirs = static_cast<Direction>(meaning);
    int found = 0;
    MPI_Status status{};
    if (theirs != direction_) check(MPI_Iprobe(peer, tag_of(theirs), comm, &found, &status));
    if (found == 0) continue;
    MPI_Count bytes = 0;
    check(MPI_Get_elements_x(&status, MPI_BYTE, &bytes));
    std::byte* const waste = waste_.emplace_back(bytes).data();
    check(MPI_Cancel(&request));
    check(MPI_Wait(&request, MPI_STATUS_IGNORE));
    Letter({peer, bytes, false, {{waste, bytes}}}, false).post({}, tag_of(theirs), comm, &request);
    if (direction_ == refusal) return;
    disagreement_ = theirs == refusal
                        ? text("rank ", peer, " refused this run, and its own error says why")
                        : text("the ranks disagree on the direction: rank ", line_.ranks->rank(),
                               " runs ", names.at(static_cast<std::size_t>(direction_)),
                               ", and rank ", peer, " ", names.at(meaning));
    return;
  }
}

}  // namespace restride::detail::exchange
