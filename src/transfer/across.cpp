#include "transfer/across.hpp"

#include <Kokkos_Core.hpp>

#include <mutex>

#include <restride/detail/call.hpp>
#include <restride/detail/spaces.hpp>
#include <restride/workspace.hpp>

#include "transfer/pipeline.hpp"
#include "transfer/queues.hpp"
#include "transfer/route.hpp"
#include "transfer/workspace_data.hpp"

namespace restride::detail {
namespace {

using namespace transfer;

void copy_with_host_threads(CopyLocally copy_locally, const LocalCopy& copy) {
  const HostExec host;
  const Executor exec(host);
  copy_locally(exec, copy);
  exec.fence();
}

int host_concurrency() { return Executor(HostExec()).concurrency(); }

/// Has the workspace to itself for as long as it lives.
class DeviceChannel final : public Channel {
 public:
  DeviceChannel(const DeviceExec& exec, WorkspaceData& workspace, Verb verb, const Options& options,
                CopyLocally copy)
      : exec_(exec),
        workspace_(workspace),
        turn_(workspace.turn),
        verb_(verb),
        options_(options),
        copy_(copy) {
    workspace_.queues.attach(exec_);
  }

  [[nodiscard]] Slots device_slots() const override { return workspace_.device.slots(); }
  [[nodiscard]] Slots host_slots() const override { return workspace_.host.slots(); }
  [[nodiscard]] int host_threads() const override { return host_concurrency(); }

  void rehearse(const Array& dst, const Array& src) override {
    if (has_overrides(options_)) copy_(Executor(exec_), {call_on(dst, src), options_, 1, true});
  }
  void convert(const Array& dst, const Array& src) override {
    copy_(Executor(exec_), {call_on(dst, src), options_});
  }
  void send(const Transfer& request, Direction direction) override {
    workspace_.queues.send(exec_, request, direction);
  }
  void copy_on_host(const Array& dst, const Array& src, std::int64_t parts) override {
    copy_with_host_threads(copy_, {{Verb::copy, 2, {dst, src}}, {}, parts});
  }

  void set(Mark mark) override { workspace_.queues.set(exec_, mark); }
  void wait(Queue queue, Mark mark) override { workspace_.queues.wait(exec_, queue, mark); }
  void wait_on_host(Mark mark) override { workspace_.queues.wait_on_host(mark); }

 private:
  [[nodiscard]] Call call_on(const Array& dst, const Array& src) const {
    return {verb_, 2, {dst, src}};
  }

  const DeviceExec& exec_;
  WorkspaceData& workspace_;
  std::scoped_lock<std::mutex> turn_;
  Verb verb_;
  const Options& options_;
  CopyLocally copy_;
};

}  // namespace

void copy_across(const Executor& exec, const Call& call, const Options& options,
                 WorkspaceData* workspace, CopyLocally copy_locally) {
  const Array& dst = call.dst();
  const Array& src = call.arrays[src_operand];
  if (on_host(dst.memory) && on_host(src.memory)) {
    exec.fence();
    return copy_with_host_threads(copy_locally, {call, options});
  }

  const auto& space = exec.as<DeviceExec>();
  const Direction direction = on_host(src.memory) ? Direction::upload : Direction::download;
  const Crossing crossing = on_host(src.memory) ? make_crossing(src, dst) : make_crossing(dst, src);
  const int host_threads = is_capturing(space) ? 0 : host_concurrency();
  const Route route = choose_route(crossing, direction, host_threads, has_overrides(options));
  if (route == Route::plain) {
    for_each_transfer(crossing.host, crossing.device.data,
                      [&](const Transfer& request) { transfer_on(space, request, direction); });
  } else if (route == Route::mapped) {
    copy_locally(exec, {call, options});
  } else {
    DeviceChannel channel(space, workspace != nullptr ? *workspace : *shared_workspace().data(),
                          call.verb, options, copy_locally);
    run_pipeline(channel, crossing, direction, route == Route::bounced);
  }
  // Whether the driver waits on pageable memory depends on the size and the direction. Waiting
  // every time gives callers one rule.
  if (crossing.host.memory == Memory::host) exec.fence();
}

}  // namespace restride::detail
