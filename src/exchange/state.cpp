#include "exchange/state.hpp"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include "core/text.hpp"

namespace restride::detail::exchange {

State::State(Instance instance, MPI_Comm comm, Pieces pieces, const ExchangeOptions& options,
             const std::string& mistake)
    : home_(std::move(instance)),
      latest_(home_),
      line_(comm),
      share_{line_.ranks->rank(), std::move(pieces), options.parameters} {
  const Ranks& ranks = *line_.ranks;
  const Executor& exec = home_.exec;
  Words words;
  ranks.together([&] {
    if (!mistake.empty()) fail(mistake);
    if (options.buffers < Buffers::automatic || options.buffers > Buffers::pinned)
      fail("the buffers are ", static_cast<int>(options.buffers), ", which is no Buffers");
    const bool on_device = exec.on_device() && options.buffers != Buffers::pinned &&
                           (options.buffers == Buffers::device || mpi_takes_device_memory());
    if (exec.on_device()) room_ = {{on_device ? Memory::device : Memory::pinned}, {Memory::device}};
    // On a GPU each slice would cost a fence. Where ranks share one, that is up to 4 times as slow.
    const std::int64_t slice_bytes = exec.on_device() ? 0 : slice_bytes_in_use();
    words =
        announce(share_.pieces, options, {exec.on_device(), on_device, Ranks::node(), slice_bytes});
    share_.detach_parameters();
  });
  words = ranks.gather(words);
  std::vector<int> sliced;
  ranks.together([&] {
    directory_.emplace(std::move(words));
    share_.patches = find_patches(*directory_, share_.pieces, share_.rank);
    peers_ = share_.peers();
    directory_->keep_only(share_.rank, peers_);
    sliced = sliced_peers(*directory_, share_);
  });
  for (std::size_t k = 0; k < direction_count; ++k) {
    ways_[k].mistake = ranks.first_mistake([&] {
      const Moves moves(share_, static_cast<Direction>(k));
      moves.check_sides(*directory_);
      ways_[k].reads_first = moves.reads_what_it_writes();
      ways_[k].parameters = moves.parameters();
    });
    if (!ways_.front().mistake.empty()) fail(ways_.front().mistake);
  }
  rounds_.emplace(line_, *directory_, std::move(sliced));
  ranks.together([&] {
    plan_post(Direction::forward,
              plan_rounds(Direction::forward) ? rounds_->peers() : std::span<const int>());
  });
}

State::~State() {
  try {
    while (is_running() && mpi_is_running() && !has_arrived()) continue;
  } catch (const std::exception&) {
    std::terminate();  // MPI may still write to the buffers.
  }
}

State::Way& State::way_of(Direction direction) {
  const auto index = static_cast<std::size_t>(direction);
  if (index >= ways_.size()) fail(static_cast<int>(direction), " is no Direction");
  if (!ways_[index].mistake.empty()) fail(ways_[index].mistake);
  return ways_[index];
}

std::vector<int> State::peers_but(std::span<const int> partners) const {
  std::vector<int> others;
  std::ranges::set_difference(peers_, partners, std::back_inserter(others));
  return others;
}

bool State::plan_rounds(Direction direction) {
  Way& way = way_of(direction);
  const Moves moves(share_, direction);
  // A fold's terms have an order, which slices don't keep.
  if (rounds_->peers().empty() || way.reads_first || moves.folds()) return false;
  rounds_->reserve_slots(home_.exec);
  for (const bool sends : {true, false}) {
    std::optional<Slices>& slices = sends ? way.sent : way.received;
    if (!slices) slices.emplace(home_.exec, *directory_, share_, moves, rounds_->peers(), sends);
  }
  return true;
}

State::Post& State::plan_post(Direction direction, std::span<const int> partners) {
  Way& way = way_of(direction);
  std::optional<Post>& post = partners.empty() ? way.whole : way.rest;
  if (post && std::ranges::equal(post->partners, partners)) return *post;
  Route route = make_route(home_.exec, *directory_, share_, Moves(share_, direction),
                           way.reads_first, partners, room_);
  auto letters = letters_for(share_.rank, peers_but(partners), route.receives, route.sends);
  return post.emplace(
      Post{{partners.begin(), partners.end()}, std::move(route), std::move(letters)});
}

void State::turn_to(const Instance& instance) {
  if (instance.exec.on_device() != home_.exec.on_device()) {
    fail("the exchange was planned for a ", home_.exec.on_device() ? "device" : "host",
         " execution space");
  }
  if (instance.space == latest_.space && instance.space) return;
  if (&instance.exec.gpu() != &home_.exec.gpu()) fail("the exchange was planned for another GPU");
  // The last run may still be reading the buffers.
  if (room_.messages.bytes + room_.kept.bytes > 0) latest_.exec.fence();
  latest_ = instance;
}

void State::refuse(std::span<const int> partners) {
  std::vector<Letter> letters = letters_for(share_.rank, peers_but(partners));
  mail_.start(refusal, letters, {});
  while (!has_arrived()) continue;
}

void State::start(const Instance& instance, Direction direction, const Bind& bind, bool stays) {
  if (is_running()) fail("the exchange has been started, and must finish first");
  require_mpi();
  std::unique_lock<std::mutex> slots;
  try {
    way_ = &way_of(direction);
    shifts_ = bind(way_->parameters);
    turn_to(instance);
    if (stays && plan_rounds(direction)) slots = line_.ranks->window().try_to_take();
  } catch (...) {
    rounds_->greet({});
    refuse({});
    throw;
  }
  rounds_->greet(slots ? std::optional(direction) : std::nullopt);
  const auto partners = slots ? rounds_->await_partners() : std::span<const int>();
  const Executor& exec = latest_.exec;
  const auto serve_partners = [&] {
    if (!partners.empty()) rounds_->run(exec, *way_->sent, *way_->received, shifts_);
  };

  Post* post = nullptr;
  try {
    post = &plan_post(direction, partners);
    submit(exec, post->route.pack, shifts_);
    // MPI knows nothing of the instance, whose earlier work may still use the messages' memory.
    if (!post->letters.empty()) exec.fence();
  } catch (...) {
    serve_partners();
    refuse(partners);
    throw;
  }
  running_ = post;
  mail_.start(direction, post->letters, shifts_);
  submit(exec, post->route.local, shifts_);
  serve_partners();
}

bool State::has_arrived() { return mail_.has_arrived() && rounds_->is_greeted(); }

bool State::test() {
  if (!is_running()) fail("the exchange has not been started");
  require_mpi();
  return has_arrived();
}

void State::finish() {
  if (!test()) {
    while (!has_arrived()) continue;
  }
  const Post& post = *std::exchange(running_, nullptr);
  if (!mail_.disagreement().empty()) fail(mail_.disagreement());
  submit(latest_.exec, post.route.unpack, shifts_);
}

std::string State::describe() const {
  const Way& way = ways_.front();
  const Route& route = (way.rest ? way.rest : way.whole)->route;
  const auto messages = [](const std::vector<Message>& list) {
    std::int64_t bytes = 0;
    for (const Message& message : list) bytes += message.bytes;
    return text(list.size(), " messages of ", bytes, " bytes in all, ",
                std::ranges::count_if(list, &Message::direct), " in place");
  };
  std::string line =
      text("sends ", messages(route.sends), "; receives ", messages(route.receives), "; ",
           route.room.messages.bytes, " bytes of buffers in ", to_string(room_.messages.memory),
           " memory; packs ", route.pack, "; keeps ", route.local, "; unpacks ", route.unpack);
  if (!way.sent || !way.received) return line;
  const auto shares = [&](int peer) { return rounds_->shares_slots_with(peer); };
  return text("in rounds with ", rounds_->peers().size(), " peers, ",
              std::ranges::count_if(rounds_->peers(), shares),
              " through shared memory: ", way.sent->all().size(), " slices out and ",
              way.received->all().size(), " in, of up to ", rounds_->slice_bytes(),
              " bytes; besides, ", line);
}

}  // namespace restride::detail::exchange
