// The staging pipeline against simulated queues, which run work as early or as late as the marks
// allow. So a missing wait gives a wrong result here, with no GPU and no luck needed.
#include "transfer/pipeline.hpp"

#include <cstring>
#include <deque>
#include <functional>
#include <map>

#include "support/cases.hpp"
#include "support/expect_error.hpp"
#include "support/trial.hpp"
#include "transfer/route.hpp"

namespace restride::test {
namespace {

namespace transfer = detail::transfer;
using transfer::Direction;
using transfer::Mark;
using transfer::Queue;
using transfer::Route;

void copy_now(Array dst, Array src) {
  dst.memory = src.memory = Memory::host;
  run_blocking({dst, src});
}

class SimulatedChannel final : public transfer::Channel {
 public:
  SimulatedChannel(Random& random, std::size_t slot_bytes) : random_(random) {
    for (transfer::Slots* slots : {&device_slots_, &host_slots_}) {
      slots->bytes = slot_bytes;
      for (std::byte*& slot : slots->data) {
        slot = memory_.emplace_back(Memory::host, slot_bytes).data();
      }
    }
  }

  [[nodiscard]] transfer::Slots device_slots() const override { return device_slots_; }
  [[nodiscard]] transfer::Slots host_slots() const override { return host_slots_; }
  [[nodiscard]] int host_threads() const override { return threads; }

  void rehearse(const Array& /*dst*/, const Array& /*src*/) override {
    if (++rehearsed == refuse_at) throw Error("refused");
  }
  void convert(const Array& dst, const Array& src) override {
    push(Queue::compute, [=] { copy_now(dst, src); });
  }
  void send(const transfer::Transfer& request, Direction direction) override {
    push(Queue::transfer, [=] {
      for (std::size_t row = 0; row < request.rows * request.planes; ++row) {
        std::byte* host = request.host_row(row);
        std::byte* device = request.device + row * request.row_bytes;
        const bool up = direction == Direction::upload;
        std::memcpy(up ? device : host, up ? host : device, request.row_bytes);
      }
    });
  }
  void copy_on_host(const Array& dst, const Array& src, std::int64_t parts) override {
    host_parts.push_back(parts);
    copy_now(dst, src);
  }

  void set(Mark mark) override { marks_[{mark.queue, mark.slot}] = end_of(mark.queue); }
  void wait(Queue queue, Mark mark) override {
    push(queue, [this, place = marks_[{mark.queue, mark.slot}]] { run_to(place); });
  }
  void wait_on_host(Mark mark) override { run_to(marks_[{mark.queue, mark.slot}]); }

  void push(Queue queue, std::function<void()> work) {
    lane(queue).work.push_back(std::move(work));
    if (random_.below(4) < haste_[static_cast<int>(queue)]) run_to(end_of(queue));
  }

  /// Later calls come from a new execution space instance.
  void change_instance() { lanes_.emplace_back(); }
  /// Instances are numbered from 0.
  void fence(int instance) { run_to({&lanes_[instance + 1], lanes_[instance + 1].work.size()}); }

  int rehearsed = 0;
  int refuse_at = 0;
  int threads = 1;
  std::vector<std::int64_t> host_parts;  ///< Of each copy on the host.

 private:
  struct Lane {
    std::vector<std::function<void()>> work;
    std::size_t done = 0;
  };
  struct Place {
    Lane* lane = nullptr;
    std::size_t position = 0;
  };

  Lane& lane(Queue queue) { return queue == Queue::transfer ? lanes_.front() : lanes_.back(); }
  Place end_of(Queue queue) { return {&lane(queue), lane(queue).work.size()}; }

  static void run_to(Place place) {
    while (place.lane != nullptr && place.lane->done < place.position) {
      place.lane->work[place.lane->done++]();
    }
  }

  Random& random_;
  std::array<int, 2> haste_{random_.pick({0, 0, 1, 4}), random_.pick({0, 0, 1, 4})};
  std::deque<Allocation> memory_;
  transfer::Slots device_slots_;
  transfer::Slots host_slots_;
  std::deque<Lane> lanes_{2};
  std::map<std::pair<Queue, int>, Place> marks_;
};

void send_through(SimulatedChannel& channel, const Call& call, Direction direction, bool bounce) {
  const bool up = direction == Direction::upload;
  transfer::run_pipeline(
      channel, transfer::make_crossing(up ? call.src : call.dst, up ? call.dst : call.src),
      direction, bounce);
}

/// Blanks the source until earlier work on the caller's instance has produced it.
void produce_source_late(SimulatedChannel& channel, const Trial& trial) {
  auto* data = static_cast<std::byte*>(trial.call().src.data);
  const std::vector<std::byte> bytes(data, data + trial.spec().src.end() - trial.spec().src.start);
  std::memset(data, 0, bytes.size());
  channel.push(Queue::compute, [=] { std::memcpy(data, bytes.data(), bytes.size()); });
}

TEST(Pipeline, IsRightInAnyOrderThatItsMarksAllow) {
  Random random(81);
  for (int i = 0; i < cases(800); ++i) {
    const std::int64_t slot_bytes = random.pick({16, 48, 256, 4096});
    SimulatedChannel channel(random, slot_bytes);
    // Two calls in a row, from two instances, share the slots.
    std::deque<Trial> trials;
    for (int call = 0; call < 2; ++call) {
      const bool convert = random.one_in(3);
      const Dtype to = convert ? random.pick(real_types) : random.pick(word_types);
      const Element from = convert ? random.pick(real_types) : to;
      const std::int64_t count = random.between(1, 8 * slot_bytes / from.size);
      const Trial& trial = trials.emplace_back(random_copy(random, to, from, count), Memory::host);
      if (call > 0) channel.change_instance();
      produce_source_late(channel, trial);
      send_through(channel, trial.call(), random.pick({Direction::upload, Direction::download}),
                   random.one_in(2));
    }
    const int first = random.below(2);
    for (const int instance : {first, 1 - first}) {
      channel.fence(instance);
      ASSERT_TRUE(trials[instance].holds_result()) << "slots of " << slot_bytes << ", case " << i;
    }
  }
}

TEST(Pipeline, ScalesOnceAndFollowsAnyStrides) {
  Random random(85);
  for (int i = 0; i < cases(400); ++i) {
    SimulatedChannel channel(random, 256);
    Case spec = random_wild_case(random, random.between(1, 300));
    spec.addend.reset();
    Trial trial(spec, Memory::host);
    send_through(channel, trial.call(), random.pick({Direction::upload, Direction::download}),
                 random.one_in(2));
    channel.fence(0);
    ASSERT_TRUE(trial.holds_result());
  }
}

TEST(Pipeline, WritesNothingIfALaterChunkIsRefused) {
  Random random(82);
  for (const Direction direction : {Direction::upload, Direction::download}) {
    SimulatedChannel channel(random, 256);
    channel.refuse_at = 5;
    Trial trial({left(Dtype::f32, {20, 30}), right(Dtype::f32, {20, 30})}, Memory::host);
    EXPECT_THROW(send_through(channel, trial.call(), direction, true), Error);
    channel.fence(0);
    EXPECT_TRUE(trial.is_untouched());
  }
}

TEST(Pipeline, UnpacksAMebibyteForEachHostThread) {
  Random random(84);
  const auto host_parts = [&](Direction direction, int threads) {
    SimulatedChannel channel(random, 4 << 20);
    channel.threads = threads;
    Trial trial({left(Dtype::c128, {512, 1024}), right(Dtype::c128, {512, 1024})}, Memory::host);
    send_through(channel, trial.call(), direction, true);
    channel.fence(0);
    EXPECT_TRUE(trial.holds_result());
    return channel.host_parts;
  };
  EXPECT_EQ(host_parts(Direction::download, 1), std::vector<std::int64_t>(8, 8));
  EXPECT_EQ(host_parts(Direction::download, 16), std::vector<std::int64_t>(2, 2));
  // An upload writes the same slots again and again.
  EXPECT_EQ(host_parts(Direction::upload, 1), std::vector<std::int64_t>(2, 1));
}

TEST(Pipeline, RefusesAnElementLargerThanASlot) {
  Random random(83);
  SimulatedChannel channel(random, 256);
  const Trial trial({left(Element(300), {2, 3}), right(Element(300), {2, 3})}, Memory::host);
  EXPECT_TRUE(throws_naming(
      {"300", "256"}, [&] { send_through(channel, trial.call(), Direction::upload, false); }));
}

/// The device's side is dense, with its first axis fastest.
Route route_of(const Layout& host, Memory memory, int threads = 1, bool needs_kernel = false,
               Direction direction = Direction::upload) {
  const Array device = left(host.element, host.extents).at(nullptr, Memory::device);
  return transfer::choose_route(transfer::make_crossing(host.at(nullptr, memory), device),
                                direction, threads, needs_kernel);
}

TEST(Pipeline, TakesTheRouteThatSuitsTheHostArray) {
  const Layout same = left(Dtype::f32, {4000, 3000});
  const Layout other = right(Dtype::f32, {4000, 3000});
  const Layout long_rows = other.slice(1, 0, 2990);
  const Layout short_rows = right(Dtype::f32, {1'000'000, 4}).slice(1, 0, 3);
  const Layout small = right(Dtype::f32, {40, 30});

  EXPECT_EQ(route_of(same, Memory::pinned, 16), Route::plain);
  EXPECT_EQ(route_of(same, Memory::pinned, 16, true), Route::staged);
  EXPECT_EQ(route_of(other, Memory::pinned, 16), Route::staged);
  EXPECT_EQ(route_of(long_rows, Memory::pinned), Route::staged);
  EXPECT_EQ(route_of(short_rows, Memory::pinned), Route::mapped);
  EXPECT_EQ(route_of(small, Memory::pinned), Route::mapped);
  EXPECT_EQ(route_of(short_rows, Memory::pinned, 1, false, Direction::download), Route::bounced);

  EXPECT_EQ(route_of(same, Memory::host), Route::plain);
  EXPECT_EQ(route_of(other, Memory::host), Route::staged);
  EXPECT_EQ(route_of(other, Memory::host, 16), Route::bounced);
  EXPECT_EQ(route_of(short_rows, Memory::host), Route::bounced);
  EXPECT_EQ(route_of(long_rows, Memory::host), Route::staged);
  EXPECT_EQ(route_of(long_rows, Memory::host, 1, false, Direction::download), Route::bounced);
  EXPECT_EQ(route_of(other, Memory::host, 1, false, Direction::download), Route::staged);
  EXPECT_EQ(route_of(small, Memory::host, 16), Route::staged);
}

}  // namespace
}  // namespace restride::test
