#include <pthread.h>
#include <restride.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>
#include <optional>
#include <unordered_map>
#include <vector>

#include <restride/detail/adapt.hpp>
#include <restride/plan.hpp>

#include "c/calls.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "dispatch/spaces.hpp"
#include "ops/verbs.hpp"
#include "runtime/growing_batch.hpp"

struct restride_plan {
  restride::Plan plan;
};

namespace restride::c {
namespace {

using detail::Call;
using detail::Executor;
using detail::fail;
using detail::Verb;
using runtime::GrowingBatch;
using runtime::Stream;

static_assert(RESTRIDE_MAX_RANK == max_rank && RESTRIDE_U64 == static_cast<int>(Dtype::u64) &&
              RESTRIDE_MANAGED == static_cast<int>(Memory::managed));

/// Of fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 2048> last_error{};

/// If this is inlined, GCC 16.2 looks up the thread's variable ahead of the handlers, in the
/// register that holds the exception.
[[gnu::noinline]] int report(int status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

// A batch's handle is a number that is never used again, so that one which was freed is found out.
using Batches = std::unordered_map<const restride_batch*, std::shared_ptr<GrowingBatch>>;
std::mutex batches_guard;
std::uintptr_t batches_made = 0;

/// Needs the lock. It is never destroyed, so that handlers at exit can still free a batch.
Batches& batches() {
  static Batches& all = *new Batches;
  return all;
}

std::shared_ptr<GrowingBatch> batch_of(const restride_batch* handle, bool forget = false) {
  if (handle == nullptr) fail("batch is NULL");
  const std::scoped_lock lock(batches_guard);
  const auto found = batches().find(handle);
  if (found == batches().end()) fail("the batch has been freed, perhaps through a copy of it");
  return forget ? std::move(batches().extract(found).mapped()) : found->second;
}

[[maybe_unused]] const int watches_for_forks = [] {
  runtime::watch_for_forks();
  const auto unlock = [] { batches_guard.unlock(); };
  return pthread_atfork([] { batches_guard.lock(); }, unlock, unlock);
}();

Dtype dtype_from(int code, const char* name) {
  if (code < 0 || code > RESTRIDE_U64) fail(name, " has the unknown dtype ", code);
  return static_cast<Dtype>(code);
}

void read(Array& array, const restride_array* pointer, const char* name) {
  const restride_array& given = required(pointer, name);
  if (given.scaled == 0 && (given.factor[0] != 0 || given.factor[1] != 0))
    fail(name, " has a factor, but `scaled` is 0");
  array.data = const_cast<void*>(given.data);
  array.dtype = dtype_from(given.dtype, name);
  array.element_size = given.element_size > 0 ? given.element_size : size_of(array.dtype);
  array.memory = memory_from(given.memory, name);
  array.rank = given.rank;
  for (int k = 0; k < std::min(given.rank, max_rank); ++k) {
    array.extents[k] = given.extents[k];
    array.strides[k] = given.strides[k];
  }
  array.stride_unit = given.stride_unit;
  array.conjugate = given.conjugate != 0;
  array.has_factor = given.scaled != 0;
  if (array.has_factor) array.factor = {given.factor[0], given.factor[1]};
}

/// What a function was given, to be read where an exception can be caught.
struct Given {
  Verb verb;
  const restride_array* dst;
  const restride_array* a = nullptr;
  const restride_array* b = nullptr;
  const void* value = nullptr;
  int dtype = RESTRIDE_OPAQUE;

  [[nodiscard]] Call call() const {
    Call call{verb, traits_of(verb).inputs + 1, {}};
    const std::array operands{dst, a, b};
    for (int k = 0; k < call.count; ++k) read(call.arrays[k], operands[k], name_of(call, k));
    if (verb == Verb::fill) {
      if (value == nullptr) fail("value is NULL");
      Array& own = call.arrays[detail::src_operand];
      own.data = const_cast<void*>(value);
      own.dtype = dtype_from(dtype, "value");
      own.element_size = own.dtype == Dtype::opaque ? call.dst().element_size : size_of(own.dtype);
    }
    return call;
  }
};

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

int now(const Given& given, void* stream) {
  return guarded([&] {
    Call call = given.call();
    submit_now(call, stream);
  });
}

int through(const Given& given, int operand, int axis, const restride_array* list, void* stream) {
  return guarded([&] {
    Array indices;
    read(indices, list, "list");
    submit_taken(given.call(), operand, axis, indices, 0, stream);
  });
}

int planned(restride_plan** plan, const Given& given, std::optional<const int*> axes = {}) {
  return guarded([&] {
    required(plan, "plan") = nullptr;
    Call call = given.call();
    const auto listed = axes ? std::optional(permute(call, *axes)) : std::nullopt;
    run(call, nullptr, [&](const Executor& exec) {
      *plan = new restride_plan{make_plan(exec, call, {}, listed)};
    });
  });
}

int listed(restride_batch* batch, const Given& given) {
  return guarded([&] { append(batch, given.call()); });
}

}  // namespace

/// Handlers at exit run in reverse, so this one, which is
/// registered after Kokkos and the GPU's runtime have started, runs before theirs.
bool start() {
  const bool running = runtime::start();
  if (running) {
    [[maybe_unused]] static const int registered = std::atexit([] { restride_finalize(); });
  }
  return running;
}

std::vector<Array> arrays_of(const restride_array* given, int count, const char* name) {
  if (count < 0) fail("count is ", count);
  std::vector<Array> arrays(count);
  for (int k = 0; k < count; ++k) read(arrays[k], &required(given, name) + k, name);
  return arrays;
}

int report_exception() noexcept {
  try {
    throw;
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

Memory memory_from(int code, const char* name) {
  if (code < 0 || code > RESTRIDE_MANAGED) fail(name, " has the unknown memory ", code);
  return static_cast<Memory>(code);
}

void submit_now(Call& call, void* stream) {
  run(call, stream, [&](const Executor& exec) { submit(exec, call, Options{}); });
}

void submit_taken(const Call& call, int operand, int axis, const Array& indices, int first,
                  void* stream) {
  detail::Lists lists;
  lists[operand] = detail::list_for(call.arrays[operand], axis, indices);
  lists[operand].first = first;
  const auto work = [&](const Executor& exec) { submit(exec, call, lists, {}, stream == nullptr); };
  runtime::run({.work = std::ref(work), .listed = memories_of(call, lists)}, stream_for(stream));
}

restride_batch* new_batch(std::span<const Array> parameters) {
  auto batch = std::make_shared<GrowingBatch>(parameters);
  const std::scoped_lock lock(batches_guard);
  auto* const handle = reinterpret_cast<restride_batch*>(++batches_made);
  batches().emplace(handle, std::move(batch));
  return handle;
}

void append(restride_batch* batch, const Call& call) { batch_of(batch)->append(call); }

void run_batch(restride_batch* batch, std::span<const Array> arguments, void* stream) {
  batch_of(batch)->run(stream_for(stream), arguments);
}

}  // namespace restride::c

using namespace restride;
using namespace restride::c;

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
  return now({Verb::copy, dst, src}, stream);
}

int restride_permute(const restride_array* dst, const restride_array* src, const int* axes,
                     void* stream) {
  return guarded([&] {
    Call call = Given{Verb::copy, dst, src}.call();
    permute(call, axes);
    submit_now(call, stream);
  });
}

int restride_fill(const restride_array* dst, const void* value, int dtype, void* stream) {
  return now({.verb = Verb::fill, .dst = dst, .value = value, .dtype = dtype}, stream);
}

int restride_take(const restride_array* dst, const restride_array* src, int axis,
                  const restride_array* list, void* stream) {
  return through({Verb::copy, dst, src}, detail::src_operand, axis, list, stream);
}

int restride_put(const restride_array* dst, const restride_array* src, int axis,
                 const restride_array* list, void* stream) {
  return through({Verb::copy, dst, src}, detail::dst_operand, axis, list, stream);
}

int restride_plan_copy(restride_plan** plan, const restride_array* dst, const restride_array* src) {
  return planned(plan, {Verb::copy, dst, src});
}

int restride_plan_permute(restride_plan** plan, const restride_array* dst,
                          const restride_array* src, const int* axes) {
  return planned(plan, {Verb::copy, dst, src}, axes);
}

int restride_execute(const restride_plan* plan, const restride_array* dst, const restride_array* a,
                     const restride_array* b, void* stream) {
  return guarded([&] {
    const Plan& own = required(plan, "plan").plan;
    Call call = Given{detail::verb_of(own), dst, a, b}.call();
    if (b != nullptr && call.inputs().size() == 1) fail("b was given, but the plan is for a copy");
    run(call, stream, [&](const Executor& exec) { submit(exec, call, own); });
  });
}

void restride_plan_free(restride_plan* plan) { delete plan; }

int restride_batch_create(restride_batch** batch) {
  return restride_batch_create_for(batch, nullptr, 0);
}

int restride_batch_create_for(restride_batch** batch, const restride_array* parameters, int count) {
  return guarded([&] {
    required(batch, "batch") = nullptr;
    *batch = new_batch(arrays_of(parameters, count, "a parameter"));
  });
}

int restride_batch_copy(restride_batch* batch, const restride_array* dst,
                        const restride_array* src) {
  return listed(batch, {Verb::copy, dst, src});
}

int restride_batch_fill(restride_batch* batch, const restride_array* dst, const void* value,
                        int dtype) {
  return listed(batch, {.verb = Verb::fill, .dst = dst, .value = value, .dtype = dtype});
}

int restride_batch_plan(restride_batch* batch, void* stream) {
  return guarded([&] { batch_of(batch)->plan(stream_for(stream)); });
}

int restride_batch_run(restride_batch* batch, void* stream) {
  return restride_batch_run_on(batch, nullptr, 0, stream);
}

int restride_batch_run_on(restride_batch* batch, const restride_array* arguments, int count,
                          void* stream) {
  return guarded([&] { run_batch(batch, arrays_of(arguments, count, "an argument"), stream); });
}

int restride_batch_free(restride_batch* batch) {
  return batch == nullptr ? RESTRIDE_OK : guarded([&] { batch_of(batch, true); });
}

#define RESTRIDE_DEFINE_VERB(VERB)                                                                 \
  int restride_##VERB(const restride_array* c, const restride_array* a, const restride_array* b,   \
                      void* stream) {                                                              \
    return now({Verb::VERB, c, a, b}, stream);                                                     \
  }                                                                                                \
  int restride_plan_##VERB(restride_plan** plan, const restride_array* c, const restride_array* a, \
                           const restride_array* b) {                                              \
    return planned(plan, {Verb::VERB, c, a, b});                                                   \
  }                                                                                                \
  int restride_batch_##VERB(restride_batch* batch, const restride_array* c,                        \
                            const restride_array* a, const restride_array* b) {                    \
    return listed(batch, {Verb::VERB, c, a, b});                                                   \
  }

RESTRIDE_DEFINE_VERB(add)
RESTRIDE_DEFINE_VERB(multiply)
RESTRIDE_DEFINE_VERB(minimum)
RESTRIDE_DEFINE_VERB(maximum)
