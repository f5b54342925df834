#include "transfer/across.hpp"

#include <Kokkos_Core.hpp>

#include <mutex>

#include <restride/detail/call.hpp>
#include <restride/detail/spaces.hpp>
#include <restride/plan.hpp>
#include <restride/workspace.hpp>

#include "dispatch/run.hpp"
#include "transfer/pipeline.hpp"
#include "transfer/queues.hpp"
#include "transfer/route.hpp"
#include "transfer/workspace_data.hpp"

namespace restride::detail {
namespace {

using namespace transfer;

/// Presents both operands as `Space`'s own, so that the call runs as one kernel there.
template <class Space>
Call local_call(Array dst, Array src) {
  dst.memory = src.memory = memory_of<typename Space::memory_space>();
  return {dst, src};
}

void run_on_host(const Array& dst, const Array& src, const Options& options, std::int64_t parts) {
  const HostExec host;
  const Executor exec(host);
  const Call call = local_call<HostExec>(dst, src);
  Request request = make_request(exec, call, options);
  request.parts = parts;
  run_kernels(exec, call, request, nullptr);
  exec.fence();
}

int host_concurrency() { return Executor(HostExec()).concurrency(); }

/// Has the workspace to itself for as long as it lives.
class DeviceChannel final : public Channel {
 public:
  DeviceChannel(const DeviceExec& exec, WorkspaceData& workspace, const Options& options)
      : exec_(exec), workspace_(workspace), turn_(workspace.turn), options_(options) {
    workspace_.queues.attach(exec_);
  }

  [[nodiscard]] Slots device_slots() const override { return workspace_.device.slots(); }
  [[nodiscard]] Slots host_slots() const override { return workspace_.host.slots(); }
  [[nodiscard]] int host_threads() const override { return host_concurrency(); }

  void rehearse(const Array& dst, const Array& src) override {
    if (has_overrides(options_)) {
      make_plan(Executor(exec_), local_call<DeviceExec>(dst, src), options_);
    }
  }
  void convert(const Array& dst, const Array& src) override {
    run(Executor(exec_), local_call<DeviceExec>(dst, src), options_);
  }
  void send(const Transfer& request, Direction direction) override {
    workspace_.queues.send(exec_, request, direction);
  }
  void copy_on_host(const Array& dst, const Array& src, std::int64_t parts) override {
    run_on_host(dst, src, {}, parts);
  }

  void set(Mark mark) override { workspace_.queues.set(exec_, mark); }
  void wait(Queue queue, Mark mark) override { workspace_.queues.wait(exec_, queue, mark); }
  void wait_on_host(Mark mark) override { workspace_.queues.wait_on_host(mark); }

 private:
  const DeviceExec& exec_;
  WorkspaceData& workspace_;
  std::scoped_lock<std::mutex> turn_;
  const Options& options_;
};

}  // namespace

void copy_across(const Executor& exec, const Array& dst, const Array& src, const Options& options) {
  if (on_host(dst.memory) && on_host(src.memory)) {
    exec.fence();
    run_on_host(dst, src, options, 1);
    return;
  }

  const auto& space = exec.as<DeviceExec>();
  const Direction direction = on_host(src.memory) ? Direction::upload : Direction::download;
  const Crossing crossing = on_host(src.memory) ? make_crossing(src, dst) : make_crossing(dst, src);
  const transfer::Route route =
      choose_route(crossing, direction, host_concurrency(), has_overrides(options));
  if (route == transfer::Route::plain) {
    for_each_transfer(crossing.host, crossing.device.data,
                      [&](const Transfer& request) { transfer_on(space, request, direction); });
  } else if (route == transfer::Route::mapped) {
    run(exec, local_call<DeviceExec>(dst, src), options);
  } else {
    Workspace& workspace = options.workspace != nullptr ? *options.workspace : shared_workspace();
    DeviceChannel channel(space, workspace.data(), options);
    run_pipeline(channel, crossing, direction, route == transfer::Route::bounced);
  }
  // Whether the driver waits on pageable memory depends on the size and the direction. Waiting
  // every time gives callers one rule.
  if (crossing.host.memory == Memory::host) exec.fence();
}

}  // namespace restride::detail
