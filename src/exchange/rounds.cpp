#include "exchange/rounds.hpp"

#include <algorithm>
#include <utility>

namespace restride::detail::exchange {

using Slice = Slices::Slice;

/// Through the window, a slice's message is the place of its slot, and a receipt frees that.
class Rounds::Run {
 public:
  Run(const Rounds& rounds, const Executor& exec, const Shifts& shifts, const Slices& sent,
      const Slices& received)
      : rounds_(rounds),
        window_(rounds.line_.ranks->window()),
        comm_(rounds.line_.ranks->comm()),
        exec_(exec),
        shifts_(shifts),
        out_(sent, rounds.queues_[0]),
        in_(received, rounds.queues_[1]) {}

  void go() {
    exec_.fence();
    expect_more();
    while (!out_.is_over() || !in_.is_over()) {
      if (out_.is_ready()) send();
      if (in_.is_ready()) receive();
    }
    check(MPI_Waitall(depth, out_.requests.data(), MPI_STATUSES_IGNORE));
    check(MPI_Waitall(depth, notices_.data(), MPI_STATUSES_IGNORE));
  }

 private:
  struct Lane {
    Lane(const Slices& slices, std::span<const Slice* const> queue) : slices(slices), queue(queue) {
      requests.fill(MPI_REQUEST_NULL);
    }

    [[nodiscard]] bool is_over() const { return done == queue.size(); }
    [[nodiscard]] std::size_t slot() const { return done % depth; }
    [[nodiscard]] const Slice& next() const { return *queue[done]; }
    /// Whether the slot is free to send from, or holds what was received.
    bool is_ready() { return !is_over() && have_ended({&requests[slot()], 1}); }

    const Slices& slices;
    std::span<const Slice* const> queue;
    std::size_t done = 0;
    std::array<MPI_Request, depth> requests{};
    std::array<std::int64_t, depth> places{};
  };

  [[nodiscard]] int tag(Line::Tag which) const { return rounds_.line_.first_tag + which; }
  [[nodiscard]] bool is_shared(const Slice& slice) const {
    return rounds_.shares_slots_with(slice.peer);
  }

  /// Of a slice that MPI carries.
  [[nodiscard]] std::byte* message_of(const Lane& lane, std::size_t number) const {
    const Slice& slice = *lane.queue[number];
    if (slice.is_message) return lane.slices.address_of(slice, shifts_);
    const std::size_t slot = number % depth + (&lane == &in_ ? depth : 0);
    return rounds_.slots_.data.get() + slot * rounds_.slice_bytes_;
  }

  void send() {
    const Slice& slice = out_.next();
    const std::size_t slot = out_.slot();
    MPI_Request* const request = &out_.requests[slot];
    if (is_shared(slice)) {
      check(MPI_Wait(&notices_[slot], MPI_STATUS_IGNORE));
      out_.places[slot] = static_cast<std::int64_t>(slot) * rounds_.slice_bytes_;
      move_shared(out_, rounds_.line_.ranks->rank());
      check(MPI_Irecv(nullptr, 0, MPI_BYTE, slice.peer, tag(Line::receipt), comm_, request));
      check(MPI_Isend(&out_.places[slot], 1, MPI_INT64_T, slice.peer, tag(Line::slice), comm_,
                      &notices_[slot]));
    } else {
      std::byte* const message = message_of(out_, out_.done);
      if (!slice.is_message) out_.slices.move(exec_, slice, message, shifts_);
      check(
          MPI_Isend(message, slice.bytes, MPI_BYTE, slice.peer, tag(Line::slice), comm_, request));
    }
    ++out_.done;
  }

  /// Into or out of that rank's part of the window.
  void move_shared(const Lane& lane, int rank) const {
    window_.synchronize();
    lane.slices.move(exec_, lane.next(), window_.part_of(rank) + lane.places[lane.slot()], shifts_);
    window_.synchronize();
  }

  void expect_more() {
    for (; expected_ < std::min(in_.queue.size(), in_.done + depth); ++expected_) {
      const Slice& slice = *in_.queue[expected_];
      const std::size_t slot = expected_ % depth;
      check(is_shared(slice) ? MPI_Irecv(&in_.places[slot], 1, MPI_INT64_T, slice.peer,
                                         tag(Line::slice), comm_, &in_.requests[slot])
                             : MPI_Irecv(message_of(in_, expected_), slice.bytes, MPI_BYTE,
                                         slice.peer, tag(Line::slice), comm_, &in_.requests[slot]));
    }
  }

  void receive() {
    const Slice& slice = in_.next();
    if (is_shared(slice)) {
      move_shared(in_, slice.peer);
      // It was expected before the slice was sent, so this does not wait for the peer.
      check(MPI_Send(nullptr, 0, MPI_BYTE, slice.peer, tag(Line::receipt), comm_));
    } else if (!slice.is_message) {
      in_.slices.move(exec_, slice, message_of(in_, in_.done), shifts_);
    }
    ++in_.done;
    expect_more();
  }

  const Rounds& rounds_;
  const Window& window_;
  MPI_Comm comm_;
  const Executor& exec_;
  const Shifts& shifts_;
  Lane out_;
  Lane in_;
  std::size_t expected_ = 0;  ///< The slices whose receives have been posted.
  std::array<MPI_Request, depth> notices_ = out_.requests;
};

Rounds::Rounds(Line line, const Directory& directory, std::vector<int> peers)
    : line_(std::move(line)),
      peers_(std::move(peers)),
      slice_bytes_(slice_bytes_in_use()),
      their_offers_(peers_.size()) {
  Ranks& ranks = *line_.ranks;
  const auto is_near = [&](int peer) { return directory.share_a_node(ranks.rank(), peer); };
  if (ranks.any(std::ranges::any_of(peers_, is_near)))
    ranks.window().open(ranks.comm(), depth * most_slice_bytes);
}

bool Rounds::shares_slots_with(int peer) const {
  return line_.ranks->window().part_of(peer) != nullptr;
}

void Rounds::reserve_slots(const Executor& exec) {
  if (!std::ranges::all_of(peers_, [&](int peer) { return shares_slots_with(peer); }))
    slots_.reserve(exec, static_cast<std::int64_t>(2 * depth) * slice_bytes_);
}

void Rounds::greet(std::optional<Direction> offer) {
  offer_ = offer ? static_cast<int>(*offer) : -1;
  const int tag = line_.first_tag + Line::greeting;
  MPI_Comm comm = line_.ranks->comm();
  greetings_.assign(2 * peers_.size(), MPI_REQUEST_NULL);
  for (std::size_t k = 0; k < peers_.size(); ++k) {
    check(MPI_Irecv(&their_offers_[k], 1, MPI_INT, peers_[k], tag, comm, &greetings_[2 * k]));
    check(MPI_Isend(&offer_, 1, MPI_INT, peers_[k], tag, comm, &greetings_[2 * k + 1]));
  }
}

std::span<const int> Rounds::await_partners() {
  check(MPI_Waitall(static_cast<int>(greetings_.size()), greetings_.data(), MPI_STATUSES_IGNORE));
  partners_.clear();
  for (std::size_t k = 0; k < peers_.size(); ++k) {
    if (their_offers_[k] == offer_) partners_.push_back(peers_[k]);
  }
  return partners_;
}

void Rounds::run(const Executor& exec, const Slices& sent, const Slices& received,
                 const Shifts& shifts) {
  for (std::size_t k = 0; k < queues_.size(); ++k) {
    queues_[k].clear();
    for (const Slice& slice : (k == 0 ? sent : received).all()) {
      if (std::ranges::binary_search(partners_, slice.peer)) queues_[k].push_back(&slice);
    }
  }
  Run(*this, exec, shifts, sent, received).go();
}

}  // namespace restride::detail::exchange
