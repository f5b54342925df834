#include "batch/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kokkos/box_loops.hpp"
#include "kokkos/library.hpp"
#include "measure/gpu.hpp"
#include "measure/patterns.hpp"
#include "measure/row.hpp"
#include "measure/sampling.hpp"

namespace restride::bench {
namespace {

/// The entries read and write one allocation, whose twin holds what an oracle made of it.
class BatchScene final : public Scene {
 public:
  BatchScene(Space& space, std::shared_ptr<const Boxes> boxes, std::int64_t plain_bytes,
             const Options& options, std::uint64_t seed)
      : space_(&space),
        boxes_(std::move(boxes)),
        options_(options),
        pattern_(pattern_for(boxes_->src_type, boxes_->dst_type, seed)),
        plain_bytes_(plain_bytes),
        bytes_((std::max(boxes_->bytes, plain_bytes) / page_bytes + 2) * page_bytes),
        data_(space.buffer(Memory::device, 2 * bytes_)),
        expected_(data_ + bytes_) {
    space.fill(expected_, bytes_, pattern_);
    for (const Box& box : boxes_->list) space.oracle(operands_of(box, expected_));
    space.fence();
  }

  [[nodiscard]] Space& space() const override { return *space_; }
  [[nodiscard]] std::int64_t plain_bytes() const override { return plain_bytes_; }
  [[nodiscard]] bool needs_wall_time() const override { return false; }

  void poison() override {
    space_->fill(data_, bytes_, pattern_);
    space_->fence();
  }

  std::string verify(Expect expect) override {
    const auto wrong = first_difference(*space_, data_, expected_,
                                        expect == Expect::bytes ? plain_bytes_ : bytes_);
    return wrong ? fmt::format("the first wrong byte is number {} of the batch's {}", *wrong,
                               boxes_->bytes)
                 : "";
  }

  Contender prepare(const std::string& name) override {
    const Place place = space_->place();
    const Expect expect = boxes_->adds ? Expect::once : Expect::result;
    if (name == "memcpy")
      return {[this] { space_->copy(data_, expected_, plain_bytes_); }, {}, Expect::bytes};
    if (name == "teams") return {team_a_box(place, *boxes_, data_)};
    if (name == "loop") return {rows_in_order(*boxes_, data_)};
    if (name == "native") return {native_box_copier()(*boxes_, data_)};
    if (name == "restride") return planned(expect);
    std::vector<Task> calls;
    for (const Box& box : boxes_->list)
      calls.push_back(one_shot_call(place, operands_of(box, data_), {}));
    return {[calls = std::move(calls)] {
              for (const Task& call : calls) call();
            },
            {},
            expect};
  }

 private:
  [[nodiscard]] Operands operands_of(const Box& box, std::byte* base) const {
    const Array dst = boxes_->dst(box, base, space_->place());
    const Array src = boxes_->src(box, base, space_->place());
    return boxes_->adds ? Operands{dst, dst, src} : Operands{dst, src};
  }

  /// Planning is timed as after a regrid: from the first entry listed to the tables on the device.
  [[nodiscard]] Contender planned(Expect expect) const {
    std::optional<BatchPlan> plan;
    const Timing planning = sample({.max_time = 0, .min_samples = 5}, [&] {
      plan.reset();
      return wall_time(*space_,
                       [&] { plan = plan_boxes(space_->place(), *boxes_, data_, options_); });
    });
    return {planned_batch(space_->place(), *plan),
            to_string(*plan),
            expect,
            {{planning_counter, planning.median * 1e3},
             {"entries", boxes_->list.size()},
             {"launches", plan->launches()},
             {"table_bytes", plan->device_bytes()}}};
  }

  Space* space_;
  std::shared_ptr<const Boxes> boxes_;
  Options options_;
  Pattern pattern_;
  std::int64_t plain_bytes_;
  std::int64_t bytes_;
  std::byte* data_;
  std::byte* expected_;
};

}  // namespace

Job batch_job(BatchCase batch, Place place, const Options& options) {
  const auto boxes = std::make_shared<const Boxes>(std::move(batch.boxes));
  Workload workload{"batch", fmt::format("{}, {} boxes", batch.description, boxes->list.size()),
                    0,       0,
                    0,       {"memcpy", "restride", "calls"}};
  for (const Box& box : boxes->list)
    workload.elements += element_count(boxes->dst(box, nullptr, place));
  workload.bytes_written = workload.elements * size_of(boxes->dst_type);
  workload.bytes_read = workload.elements * size_of(boxes->src_type) * (boxes->adds ? 2 : 1);
  if (!boxes->adds && boxes->dst_type == boxes->src_type) {
    workload.implementations.emplace_back("teams");
    if (place == Place::host && batch.is_mesh) workload.implementations.emplace_back("loop");
    if (place == Place::device && native_box_copier())
      workload.implementations.emplace_back("native");
  }
  workload.set_up = [boxes, options, plain = (workload.bytes_read + workload.bytes_written) / 2](
                        Space& space, std::uint64_t seed) {
    return std::make_unique<BatchScene>(space, boxes, plain, options, seed);
  };
  Job job = workload_job(batch.list, batch.name, std::move(workload));
  job.options = options;
  return job;
}

}  // namespace restride::bench
