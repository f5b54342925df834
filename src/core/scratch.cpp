#include "core/scratch.hpp"

#include <new>
#include <utility>

namespace restride::detail {
namespace {

constexpr std::align_val_t page{4096};

// Apart from its owner, so that it is still valid when static destructors run.
thread_local void* memory = nullptr;

struct Owner {
  ~Owner() { operator delete(std::exchange(memory, nullptr), page); }
};

}  // namespace

std::byte* thread_scratch() {
  if (memory == nullptr) {
    thread_local const Owner owner;
    memory = operator new(thread_scratch_bytes, page);
  }
  return static_cast<std::byte*>(memory);
}

}  // namespace restride::detail
