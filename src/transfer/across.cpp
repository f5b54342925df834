#include "transfer/across.hpp"

#include <Kokkos_Core.hpp>

#include <mutex>

#include <restride/detail/call.hpp>
#include <restride/detail/spaces.hpp>
#include <restride/workspace.hpp>

#include "gpu/device/device.hpp"
#include "transfer/pipeline.hpp"
#include "transfer/queues.hpp"
#include "transfer/route.hpp"
#include "transfer/workspace_data.hpp"

namespace restride::detail {
namespace {

using namespace transfer;

int host_concurrency() { return Executor(HostExec()).concurrency(); }

/// Has the workspace to itself for as long as it lives.
class DeviceChannel final : public Channel {
 public:
  DeviceChannel(const Executor& exec, WorkspaceData& workspace, const Options& options,
                CopyLocally copy)
      : executor_(exec),
        exec_(exec.as<DeviceExec>()),
        workspace_(workspace),
        turn_(workspace.turn),
        options_(options),
        copy_(copy) {
    workspace_.queues.attach(exec_);
  }

  [[nodiscard]] Slots device_slots() const override { return workspace_.device.slots(); }
  [[nodiscard]] Slots host_slots() const override { return workspace_.host.slots(); }
  [[nodiscard]] int host_threads() const override { return host_concurrency(); }

  void rehearse(const Array& dst, const Array& src) override {
    if (has_overrides(options_)) copy_(executor_, {call_on(dst, src), options_, 1, true});
  }
  void convert(const Array& dst, const Array& src) override {
    copy_(executor_, {call_on(dst, src), options_});
  }
  void send(const Transfer& request, Direction direction) override {
    workspace_.queues.send(exec_, request, direction);
  }
  void copy_on_host(const Array& dst, const Array& src, std::int64_t parts) override {
    const HostExec host;
    copy_(Executor(host), {call_on(dst, src), {}, parts});
    Executor(host).fence();
  }

  void set(Mark mark) override { workspace_.queues.set(exec_, mark); }
  void wait(Queue queue, Mark mark) override { workspace_.queues.wait(exec_, queue, mark); }
  void wait_on_host(Mark mark) override { workspace_.queues.wait_on_host(mark); }

 private:
  static Call call_on(const Array& dst, const Array& src) { return {Verb::copy, 2, {dst, src}}; }

  const Executor& executor_;
  const DeviceExec& exec_;
  WorkspaceData& workspace_;
  std::scoped_lock<std::mutex> turn_;
  const Options& options_;
  CopyLocally copy_;
};

Direction direction_of(const Call& call) {
  return on_host(call.dst().memory) ? Direction::download : Direction::upload;
}

int host_side(const Call& call) { return on_host(call.dst().memory) ? dst_operand : src_operand; }

Crossing crossing_of(const Call& call) {
  const int host = host_side(call);
  return make_crossing(call.arrays[host], call.arrays[src_operand - host]);
}

}  // namespace

Route route_across(const Call& call, bool needs_kernel) {
  return choose_route(crossing_of(call), direction_of(call), host_concurrency(), needs_kernel);
}

void request_copy(const Executor& exec, const Call& call, std::byte* to, std::byte* from,
                  std::size_t bytes) {
  const auto& space = exec.as<DeviceExec>();
  const bool up = direction_of(call) == Direction::upload;
  const Transfer request{up ? from : to, up ? to : from, bytes, 1, bytes};
  transfer_on(space, request, direction_of(call));
  if (call.arrays[host_side(call)].memory == Memory::host && !call.waits_as_kokkos &&
      !is_done_with(space, request.host))
    exec.fence();
}

void stage(const Executor& exec, const Call& call, Route route, const Options& options,
           WorkspaceData* workspace, CopyLocally copy_locally) {
  const bool pinned = call.arrays[host_side(call)].memory == Memory::pinned;
  if (pinned && is_capturing(exec)) {
    // A graph may neither wait for a workspace's earlier users nor have the host take part. So one
    // kernel reaches the pinned memory, as if it were the device's.
    Call mapped = call;
    mapped.arrays[host_side(call)].memory = Memory::device;
    return copy_locally(exec, {mapped, options});
  }
  DeviceChannel channel(exec, workspace != nullptr ? *workspace : *shared_workspace().data(),
                        options, copy_locally);
  run_pipeline(channel, crossing_of(call), direction_of(call), route == Route::bounced);
  if (!pinned) exec.fence();
}

}  // namespace restride::detail
