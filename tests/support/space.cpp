#include "support/space.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <restride/restride.hpp>

#include "support/instances.hpp"
#include "support/settings.hpp"
#ifdef RESTRIDE_TEST_EMULATOR
#include "emulator/emulated_gpu.hpp"
#endif

namespace restride::test {
namespace {

template <class Function>
Function for_verb(const Call& call, const std::array<Function, binary_verbs.size()>& functions) {
  return functions.at(std::ranges::find(binary_verbs, call.verb) - binary_verbs.begin());
}

template <class Exec>
class KokkosSpace final : public Space {
 public:
  explicit KokkosSpace(Exec exec = {}) : exec_(std::move(exec)) {}

  [[nodiscard]] detail::Executor executor() const override { return detail::Executor(exec_); }

  [[nodiscard]] std::uint32_t tools_id() const override {
    return Kokkos::Tools::Experimental::device_id<typename Exec::device_type::execution_space>(
        exec_);
  }

  [[nodiscard]] Memory memory() const override {
    return executor().on_device() ? Memory::device : Memory::host;
  }

  void run(const Call& call, const Options& options) const override {
    if (call.addend) {
      using Function =
          void (*)(const Exec&, const Array&, const Array&, const Array&, const Options&);
      return for_verb<Function>(call, {add, multiply, minimum, maximum})(exec_, call.dst, call.src,
                                                                         *call.addend, options);
    }
    if (call.axes) return permute(exec_, call.dst, call.src, *call.axes, options);
    copy(exec_, call.dst, call.src, options);
  }

  [[nodiscard]] Plan plan(const Call& call, const Options& options) const override {
    if (call.addend) {
      using Function =
          Plan (*)(const Exec&, const Array&, const Array&, const Array&, const Options&);
      return for_verb<Function>(call, {plan_add, plan_multiply, plan_minimum, plan_maximum})(
          exec_, call.dst, call.src, *call.addend, options);
    }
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
#ifdef RESTRIDE_TEST_EMULATOR
  visit(std::type_identity<EmulatedGpu>{});
#endif
}

}  // namespace

bool gets_every_case(const std::string& name) {
  return name == detail::DeviceExec::name() || name == "EmulatedGpu";
}

std::vector<std::string> space_names() {
  std::vector<std::string> names;
  for_each_space([&](auto tag) { names.emplace_back(decltype(tag)::type::name()); });
  if (quick()) std::erase_if(names, [](const std::string& name) { return !gets_every_case(name); });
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

std::unique_ptr<Space> make_gpu() {
  return make_space(detail::has_device ? detail::DeviceExec::name() : "EmulatedGpu");
}

Memory default_memory() { return detail::memory_of<detail::DeviceExec::memory_space>(); }

void run_blocking(const Call& call, const Options& options) {
  if (call.addend) {
    using Function = void (*)(const Array&, const Array&, const Array&, const Options&);
    return for_verb<Function>(call, {add, multiply, minimum, maximum})(call.dst, call.src,
                                                                       *call.addend, options);
  }
  if (call.axes) return permute(call.dst, call.src, *call.axes, options);
  copy(call.dst, call.src, options);
}

}  // namespace restride::test
