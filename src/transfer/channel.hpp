// What the staging pipeline needs from a back end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <restride/array.hpp>

#include "transfer/crossing.hpp"
#include "transfer/transfer.hpp"

namespace restride::detail::transfer {

/// Each queue runs its work in order. `compute` is the caller's execution space instance.
enum class Queue { compute, transfer };

/// While one slot is being filled, the other is being emptied.
inline constexpr int slot_count = 2;

struct Slots {
  std::array<std::byte*, slot_count> data{};
  std::size_t bytes = 0;  ///< Of each.
};

/// A place in a queue. Each queue has one mark a slot, which it keeps from call to call.
struct Mark {
  Queue queue;
  int slot;
};

class Channel {
 public:
  virtual ~Channel() = default;

  [[nodiscard]] virtual Slots device_slots() const = 0;
  /// In pinned memory.
  [[nodiscard]] virtual Slots host_slots() const = 0;
  /// Those that `copy_on_host` has.
  [[nodiscard]] virtual int host_threads() const = 0;

  /// Throws what `convert` would, and queues nothing.
  virtual void rehearse(const Array& dst, const Array& src) = 0;
  /// Queues a copy within the device on `compute`.
  virtual void convert(const Array& dst, const Array& src) = 0;
  /// Queues a request on `transfer`.
  virtual void send(const Transfer& transfer, Direction direction) = 0;
  /// A copy within the host, complete on return. The destination is one of `parts` alike, which
  /// are written one after another.
  virtual void copy_on_host(const Array& dst, const Array& src, std::int64_t parts) = 0;

  /// Moves the mark to the present end of its queue.
  virtual void set(Mark mark) = 0;
  /// Work queued later waits for the work before the mark, as it stands now.
  virtual void wait(Queue queue, Mark mark) = 0;
  virtual void wait_on_host(Mark mark) = 0;
};

}  // namespace restride::detail::transfer
