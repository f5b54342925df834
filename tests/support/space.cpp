#include "support/space.hpp"

#include <Kokkos_Core.hpp>

#include <stdexcept>
#include <type_traits>
#include <utility>

#include <restride/restride.hpp>

#include "support/instances.hpp"
#include "support/settings.hpp"

namespace restride::test {
namespace {

template <class Exec>
class KokkosSpace final : public Space {
 public:
  explicit KokkosSpace(Exec exec = {}) : exec_(std::move(exec)) {}

  [[nodiscard]] std::uint32_t tools_id() const override {
    return Kokkos::Tools::Experimental::device_id(exec_);
  }

  [[nodiscard]] Memory memory() const override {
    return detail::memory_of<typename Exec::memory_space>();
  }

  void run(const Call& call, const Options& options) const override {
    if (call.addend) return add(exec_, call.dst, call.src, *call.addend, options);
    if (call.axes) return permute(exec_, call.dst, call.src, *call.axes, options);
    copy(exec_, call.dst, call.src, options);
  }

  [[nodiscard]] Plan plan(const Call& call, const Options& options) const override {
    if (call.addend) return plan_add(exec_, call.dst, call.src, *call.addend, options);
    if (call.axes) return plan_permute(exec_, call.dst, call.src, *call.axes, options);
    return plan_copy(exec_, call.dst, call.src, options);
  }

  void execute(const Plan& plan, const Call& call) const override {
    if (call.addend) return restride::execute(exec_, plan, call.dst, call.src, *call.addend);
    restride::execute(exec_, plan, call.dst, call.src);
  }

  [[nodiscard]] Plan tune(const Plan& plan, const Call& call) const override {
    if (call.addend) return restride::tune(exec_, plan, call.dst, call.src, *call.addend);
    return restride::tune(exec_, plan, call.dst, call.src);
  }

  [[nodiscard]] BatchPlan plan(const detail::BatchList& batch,
                               const Options& options) const override {
    return make_plan(detail::Executor(exec_), batch, options);
  }

  void execute(const BatchPlan& plan) const override { restride::execute(exec_, plan); }

  void fill(const Array& dst, const Array& value, const Options& options) const override {
    detail::submit(detail::Executor(exec_), {detail::Verb::fill, 1, {dst, value}}, options);
  }

  void fence() const override { exec_.fence(); }

  [[nodiscard]] std::vector<std::unique_ptr<Space>> split(int count) const override {
    std::vector<std::unique_ptr<Space>> spaces;
    for (const Exec& instance : separate_instances(exec_, count)) {
      spaces.push_back(std::make_unique<KokkosSpace>(instance));
    }
    return spaces;
  }

 private:
  Exec exec_;
};

/// Calls `visit(std::type_identity<Exec>)` once for each enabled space.
template <class Visit>
void for_each_space(const Visit& visit) {
  visit(std::type_identity<detail::DeviceExec>{});
  if constexpr (detail::has_device) visit(std::type_identity<detail::HostExec>{});
#ifdef KOKKOS_ENABLE_SERIAL
  if constexpr (!std::is_same_v<Kokkos::Serial, detail::HostExec>) {
    visit(std::type_identity<Kokkos::Serial>{});
  }
#endif
}

}  // namespace

std::vector<std::string> space_names() {
  std::vector<std::string> names;
  for_each_space([&](auto tag) { names.emplace_back(decltype(tag)::type::name()); });
  if (quick()) names.resize(1);
  return names;
}

std::unique_ptr<Space> make_space(const std::string& name) {
  std::unique_ptr<Space> space;
  for_each_space([&](auto tag) {
    using Exec = typename decltype(tag)::type;
    if (name == Exec::name()) space = std::make_unique<KokkosSpace<Exec>>();
  });
  if (!space) throw std::logic_error("no execution space is named " + name);
  return space;
}

Memory default_memory() { return detail::memory_of<detail::DeviceExec::memory_space>(); }

void run_blocking(const Call& call, const Options& options) {
  if (call.addend) return add(call.dst, call.src, *call.addend, options);
  if (call.axes) return permute(call.dst, call.src, *call.axes, options);
  copy(call.dst, call.src, options);
}

}  // namespace restride::test
