#include <restride.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <optional>

#include <restride/detail/adapt.hpp>
#include <restride/plan.hpp>

#include "core/text.hpp"
#include "dispatch/spaces.hpp"
#include "runtime/growing_batch.hpp"

struct restride_plan {
  restride::Plan plan;
};

struct restride_batch : restride::runtime::GrowingBatch {};

namespace restride {
namespace {

using detail::Call;
using detail::Executor;
using detail::fail;
using detail::Verb;
using runtime::Stream;

static_assert(RESTRIDE_MAX_RANK == max_rank && RESTRIDE_U64 == static_cast<int>(Dtype::u64) &&
              RESTRIDE_MANAGED == static_cast<int>(Memory::managed));

/// Of fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error{};

[[maybe_unused]] const bool watches_for_forks = (runtime::watch_for_forks(), true);

/// If this is inlined, GCC 16.2 looks up the thread's variable ahead of the handlers, in the
/// register that holds the exception.
[[gnu::noinline]] int report(int status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

template <class Body>
int guarded(const Body& body) noexcept {
  try {
    body();
    return RESTRIDE_OK;
  } catch (const Error& error) {
    return report(RESTRIDE_BAD_INPUT, error.what());
  } catch (const std::bad_alloc& error) {
    return report(RESTRIDE_NO_MEMORY, error.what());
  } catch (const std::exception& error) {
    return report(RESTRIDE_FAILURE, error.what());
  } catch (...) {
    return report(RESTRIDE_FAILURE, "restride: an unknown exception");
  }
}

/// Comes before every use of Kokkos. Handlers at exit run in reverse, so this one, which is
/// registered after Kokkos and the GPU's runtime have started, runs before theirs.
bool start() {
  const bool running = runtime::start();
  if (running) {
    [[maybe_unused]] static const int registered = std::atexit([] { restride_finalize(); });
  }
  return running;
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(name, " is NULL");
  return *pointer;
}

Array array_of(const restride_array* pointer, const char* name) {
  const restride_array& given = required(pointer, name);
  if (given.dtype < 0 || given.dtype > RESTRIDE_U64)
    fail(name, " has the unknown dtype ", given.dtype);
  if (given.memory < 0 || given.memory > RESTRIDE_MANAGED)
    fail(name, " has the unknown memory ", given.memory);
  if (given.scaled == 0 && (given.factor[0] != 0 || given.factor[1] != 0))
    fail(name, " has a factor, but `scaled` is 0");
  const auto dtype = static_cast<Dtype>(given.dtype);
  Array array{const_cast<void*>(given.data),
              dtype,
              given.element_size > 0 ? given.element_size : size_of(dtype),
              static_cast<Memory>(given.memory),
              false,
              given.rank};
  const int rank = std::clamp(given.rank, 0, max_rank);
  std::copy_n(given.extents, rank, array.extents.begin());
  std::copy_n(given.strides, rank, array.strides.begin());
  array.stride_unit = given.stride_unit;
  array.conjugate = given.conjugate != 0;
  array.has_factor = given.scaled != 0;
  if (array.has_factor) array.factor = {given.factor[0], given.factor[1]};
  return array;
}

Call copy_call(const restride_array* dst, const restride_array* src) {
  return {Verb::copy, 2, {array_of(dst, "dst"), array_of(src, "src")}};
}

Call add_call(const restride_array* c, const restride_array* a, const restride_array* b) {
  return {Verb::add, 3, {array_of(c, "c"), array_of(a, "a"), array_of(b, "b")}};
}

/// Applies them to the call's source.
Axes permute(Call& call, const int* axes) {
  Array& src = call.arrays[detail::src_operand];
  const auto rank = static_cast<std::size_t>(std::clamp(src.rank, 0, max_rank));
  const Axes listed = std::span(rank > 0 ? &required(axes, "axes") : axes, rank);
  src = detail::permuted(src, listed);
  return listed;
}

std::optional<Stream> stream_for(void* handle) {
  start();
  if (!detail::build_has_device()) return {};
  return Stream{Stream::kokkos_device, reinterpret_cast<std::uintptr_t>(handle)};
}

template <class Work>
void run(Call& call, void* handle, const Work& work) {
  runtime::run({std::ref(work), std::span(call.arrays).first(call.count)}, stream_for(handle));
}

void submit_now(Call call, void* stream) {
  run(call, stream, [&](const Executor& exec) { submit(exec, call, Options{}); });
}

void plan_into(restride_plan** plan, Call call, const std::optional<Axes>& axes = {}) {
  run(call, nullptr,
      [&](const Executor& exec) { *plan = new restride_plan{make_plan(exec, call, {}, axes)}; });
}

void run_batch(restride_batch* batch, void* stream, bool only_plan) {
  restride_batch& own = required(batch, "batch");
  only_plan ? own.plan(stream_for(stream)) : own.run(stream_for(stream));
}

}  // namespace
}  // namespace restride

using namespace restride;

const char* restride_last_error() { return last_error.data(); }

int restride_initialize() {
  return guarded([] {
    if (!start())
      throw std::runtime_error(
          "restride: Kokkos can't start here, so only arrays on the CPU will work");
  });
}

int restride_finalize() { return guarded(runtime::stop); }

int restride_copy(const restride_array* dst, const restride_array* src, void* stream) {
  return guarded([&] { submit_now(copy_call(dst, src), stream); });
}

int restride_permute(const restride_array* dst, const restride_array* src, const int* axes,
                     void* stream) {
  return guarded([&] {
    Call call = copy_call(dst, src);
    permute(call, axes);
    submit_now(call, stream);
  });
}

int restride_add(const restride_array* c, const restride_array* a, const restride_array* b,
                 void* stream) {
  return guarded([&] { submit_now(add_call(c, a, b), stream); });
}

int restride_plan_copy(restride_plan** plan, const restride_array* dst, const restride_array* src) {
  return guarded([&] {
    required(plan, "plan") = nullptr;
    plan_into(plan, copy_call(dst, src));
  });
}

int restride_plan_permute(restride_plan** plan, const restride_array* dst,
                          const restride_array* src, const int* axes) {
  return guarded([&] {
    required(plan, "plan") = nullptr;
    Call call = copy_call(dst, src);
    const Axes listed = permute(call, axes);
    plan_into(plan, call, listed);
  });
}

int restride_plan_add(restride_plan** plan, const restride_array* c, const restride_array* a,
                      const restride_array* b) {
  return guarded([&] {
    required(plan, "plan") = nullptr;
    plan_into(plan, add_call(c, a, b));
  });
}

int restride_execute(const restride_plan* plan, const restride_array* dst, const restride_array* a,
                     const restride_array* b, void* stream) {
  return guarded([&] {
    const Plan& own = required(plan, "plan").plan;
    Call call = b != nullptr ? add_call(dst, a, b) : copy_call(dst, a);
    run(call, stream, [&](const Executor& exec) { submit(exec, call, own); });
  });
}

void restride_plan_free(restride_plan* plan) { delete plan; }

int restride_batch_create(restride_batch** batch) {
  return guarded([&] {
    required(batch, "batch") = nullptr;
    *batch = new restride_batch;
  });
}

int restride_batch_copy(restride_batch* batch, const restride_array* dst,
                        const restride_array* src) {
  return guarded([&] { required(batch, "batch").append(copy_call(dst, src)); });
}

int restride_batch_add(restride_batch* batch, const restride_array* c, const restride_array* a,
                       const restride_array* b) {
  return guarded([&] { required(batch, "batch").append(add_call(c, a, b)); });
}

int restride_batch_plan(restride_batch* batch, void* stream) {
  return guarded([&] { run_batch(batch, stream, true); });
}

int restride_batch_run(restride_batch* batch, void* stream) {
  return guarded([&] { run_batch(batch, stream, false); });
}

void restride_batch_free(restride_batch* batch) { delete batch; }
