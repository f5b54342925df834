#include "measure/peer_copy.hpp"

#include <fmt/format.h>

#include <utility>

#include "measure/row.hpp"

namespace restride::bench {
namespace {

class PeerScene final : public Scene {
 public:
  PeerScene(Space& space, std::shared_ptr<std::byte> remote, std::int64_t bytes, std::uint64_t seed)
      : space_(&space),
        remote_(std::move(remote)),
        bytes_(bytes),
        sent_(space.buffer(Memory::device, 2 * bytes)),
        returned_(sent_ + bytes) {
    space.fill(sent_, bytes, {seed});
  }

  [[nodiscard]] Space& space() const override { return *space_; }
  [[nodiscard]] std::int64_t plain_bytes() const override { return bytes_; }
  [[nodiscard]] bool needs_wall_time() const override { return true; }

  void poison() override {
    space_->set(returned_, std::byte{0xFF}, bytes_);
    space_->copy(remote_.get(), returned_, bytes_);
    space_->fence();
  }

  std::string verify(Expect /*expect*/) override {
    space_->copy(returned_, remote_.get(), bytes_);
    const auto wrong = first_difference(*space_, returned_, sent_, bytes_);
    return wrong ? fmt::format("byte {} came back wrong from the other GPU", *wrong) : "";
  }

  Contender prepare(const std::string& /*implementation*/) override {
    return {[this] { space_->copy(remote_.get(), sent_, bytes_); },
            {},
            Expect::bytes,
            {{link_counter, 1}}};
  }

 private:
  Space* space_;
  std::shared_ptr<std::byte> remote_;
  std::int64_t bytes_;
  std::byte* sent_;
  std::byte* returned_;
};

}  // namespace

Job peer_job(int step, std::int64_t bytes, const PeerAllocator& allocate) {
  Workload workload{
      peer_operation, fmt::format("to the GPU {} after this one, counting round", step),
      bytes,          bytes,
      bytes,          {}};
  if (allocate) workload.implementations = {"memcpy"};
  workload.set_up = [=](Space& space, std::uint64_t seed) -> std::unique_ptr<Scene> {
    if (!allocate) return nullptr;
    return std::make_unique<PeerScene>(space, allocate(step, bytes), bytes, seed);
  };
  return workload_job("peers", fmt::format("to_gpu_plus_{}", step), std::move(workload));
}

}  // namespace restride::bench
