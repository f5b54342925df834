#include "transfer/pipeline.hpp"

#include <algorithm>
#include <cstdint>

#include "core/text.hpp"

namespace restride::detail::transfer {
namespace {

int slot_of(std::int64_t chunk) { return static_cast<int>(chunk % slot_count); }
Mark converted(std::int64_t chunk) { return {Queue::compute, slot_of(chunk)}; }
Mark transferred(std::int64_t chunk) { return {Queue::transfer, slot_of(chunk)}; }

/// A host thread unpacks a chunk sooner while the copy engine's writes are still in its caches.
constexpr std::size_t unpacked_bytes_per_thread = std::size_t{1} << 20U;

std::int64_t slot_capacity(const Channel& channel, std::size_t element_size, Direction direction,
                           bool bounce) {
  std::size_t bytes = channel.device_slots().bytes;
  if (bounce) bytes = std::min(bytes, channel.host_slots().bytes);
  if (element_size > bytes) {
    fail("an element of ", element_size, " bytes does not fit in the workspace, which stages ",
         bytes, " bytes at a time");
  }
  if (bounce && direction == Direction::download) {
    bytes = std::clamp(channel.host_threads() * unpacked_bytes_per_thread, element_size, bytes);
  }
  return static_cast<std::int64_t>(bytes / element_size);
}

/// Each element once and as it is: the device repeats and scales.
Array as_stored(Array array) {
  array.factor = 1;
  array.conjugate = false;
  return without_repeats(array);
}

class Pipeline {
 public:
  Pipeline(Channel& channel, const Crossing& crossing, Direction direction, bool bounce)
      : channel_(channel),
        direction_(direction),
        bounce_(bounce),
        chunks_(crossing, slot_capacity(channel, crossing.host.element_size, direction, bounce)) {}

  void run() {
    // An override may suit the first chunk and not the last, and must be refused before any write.
    for (std::int64_t i = 0; i < chunks_.size(); ++i) {
      const auto [dst, src] = in_direction(in_device_slot(i), chunks_[i].device);
      channel_.rehearse(dst, src);
    }

    // The slots' last user may have been another instance. Every stage waits for one of the marks
    // set here, and so for that user and for the caller's earlier work.
    channel_.wait(Queue::compute, pipeline_end);
    for (int slot = 0; slot < slot_count; ++slot) channel_.set(converted(slot));
    if (direction_ == Direction::upload) {
      upload();
    } else {
      download();
    }
    channel_.set(pipeline_end);
  }

 private:
  struct Copy {
    Array dst;
    Array src;
  };

  void upload() {
    if (bounce_) channel_.wait_on_host(converted(0));
    for (std::int64_t i = 0; i < chunks_.size(); ++i) {
      if (bounce_) copy_on_host(i);
      send(i);
      convert(i);
    }
  }

  /// Each stage is queued a step ahead of the next, because that one may hold up the host.
  void download() {
    const std::int64_t count = chunks_.size();
    for (std::int64_t i = 0; i < count + 2; ++i) {
      if (i < count) convert(i);
      if (i >= 1 && i <= count) send(i - 1);
      if (i >= 2 && bounce_) copy_on_host(i - 2);
    }
    channel_.wait(Queue::compute, transferred(count - 1));
  }

  // Each stage waits for its neighbour's latest use of the slot. That either filled the slot with
  // this chunk or emptied it of an earlier one, according to the direction.

  void copy_on_host(std::int64_t i) {
    channel_.wait_on_host(transferred(i));
    const auto [dst, src] = in_direction(as_stored(chunks_[i].host), as_stored(in_host_slot(i)));
    channel_.copy_on_host(dst, src, direction_ == Direction::download ? chunks_.size() : 1);
  }

  void send(std::int64_t i) {
    channel_.wait(Queue::transfer, converted(i));
    for_each_transfer(bounce_ ? in_host_slot(i) : chunks_[i].host, in_device_slot(i).data,
                      [&](const Transfer& request) { channel_.send(request, direction_); });
    channel_.set(transferred(i));
  }

  void convert(std::int64_t i) {
    channel_.wait(Queue::compute, transferred(i));
    const auto [dst, src] = in_direction(in_device_slot(i), chunks_[i].device);
    channel_.convert(dst, src);
    channel_.set(converted(i));
  }

  [[nodiscard]] Copy in_direction(const Array& host_side, const Array& device_side) const {
    return direction_ == Direction::upload ? Copy{device_side, host_side}
                                           : Copy{host_side, device_side};
  }

  [[nodiscard]] Array in_device_slot(std::int64_t i) const {
    return packed_like(chunks_[i].host, channel_.device_slots().data[slot_of(i)], Memory::device);
  }

  [[nodiscard]] Array in_host_slot(std::int64_t i) const {
    return packed_like(chunks_[i].host, channel_.host_slots().data[slot_of(i)], Memory::host);
  }

  Channel& channel_;
  Direction direction_;
  bool bounce_;
  Chunks chunks_;
};

}  // namespace

void run_pipeline(Channel& channel, const Crossing& crossing, Direction direction, bool bounce) {
  Pipeline(channel, crossing, direction, bounce).run();
}

}  // namespace restride::detail::transfer
