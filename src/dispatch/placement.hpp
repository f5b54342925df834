// Which side runs a call: the host's or the device's.
#pragma once

#include <restride/detail/call.hpp>
#include <restride/detail/lists.hpp>

namespace restride::detail {

/// The kinds of memory that some operands lie in.
class Memories {
 public:
  Memories() = default;
  explicit Memories(std::span<const Array> arrays) {
    for (const Array& array : arrays) add(array.memory);
  }

  void add(Memory memory) { bits_ |= bit(memory); }
  [[nodiscard]] bool has(Memory memory) const { return (bits_ & bit(memory)) != 0; }

 private:
  static unsigned bit(Memory memory) { return 1U << (static_cast<unsigned>(memory) & 31U); }

  unsigned bits_ = 0;
};

inline Memories memories_of(const Call& call, const Lists& lists) {
  Memories memories(call.operands());
  for (const IndexList& list : lists) {
    if (list) memories.add(list.memory);
  }
  return memories;
}

inline Memory out_of_reach(const Executor& exec) {
  return exec.on_device() ? Memory::host : Memory::device;
}

/// Only a call with at most one input can have its two sides in different memories. A batch can't.
inline bool can_cross(const Call& call) { return call.inputs().size() <= 1; }

/// The side for work that names no execution space. Work on pinned memory alone goes to the device
/// only if it is `queued` on a stream, whose earlier copies it must follow.
inline bool belongs_on_device(Memories memories, bool can_cross, bool queued) {
  if (memories.has(Memory::device)) return true;
  if (memories.has(Memory::host)) return can_cross && memories.has(Memory::managed);
  return memories.has(Memory::managed) || (queued && memories.has(Memory::pinned));
}

}  // namespace restride::detail
