#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

#include <restride/detail/argument.hpp>
#include <restride/detail/call.hpp>
#include <restride/options.hpp>

namespace restride {
namespace detail {

struct Entries;
struct Shifts;
struct BatchPlanData;

/// A `Batch` without its templates.
class BatchList {
 public:
  BatchList();
  explicit BatchList(std::span<const Parameter> parameters);
  explicit BatchList(std::span<const Array> parameters);
  BatchList(const BatchList& other);
  BatchList(BatchList&& other) noexcept;
  BatchList& operator=(BatchList other) noexcept;
  ~BatchList();

  [[nodiscard]] std::size_t size() const;

  /// Tells for each operand whether it is fixed: used, and in no parameter.
  std::array<bool, max_operands> append(const Call& call, const Labels& labels = {});
  /// Takes back the entries from this number on.
  void truncate(std::size_t size);
  /// It and its plans hold this for as long as they last.
  void keep(std::shared_ptr<const void> owner);
  /// Before each run every watcher is called with false, when it may throw, and then with true.
  void watch(std::function<void(bool)> watcher);

  [[nodiscard]] const Entries& entries() const;

 private:
  Entries& own_entries();

  std::unique_ptr<Entries> entries_;  ///< May be null while there are none.
};

}  // namespace detail

/// The launches that do a batch. It is immutable and cheap to copy. It keeps the managed Views of
/// its fixed operands alive, so like them it must be destroyed before `Kokkos::finalize`.
class BatchPlan {
 public:
  explicit BatchPlan(std::shared_ptr<const detail::BatchPlanData> data) : data_(std::move(data)) {}
  // A plan that was moved from stays whole.
  BatchPlan(const BatchPlan&) = default;
  BatchPlan& operator=(const BatchPlan&) = default;

  [[nodiscard]] int launches() const;
  /// Of its tables, in the device's memory.
  [[nodiscard]] std::size_t device_bytes() const;

  [[nodiscard]] const detail::BatchPlanData& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::BatchPlanData> data_;
};

/// One line for people to read. Its wording may change between releases.
std::string to_string(const BatchPlan& plan);
std::ostream& operator<<(std::ostream& out, const BatchPlan& plan);

namespace detail {

BatchPlan make_plan(const Executor& exec, const BatchList& batch, const Options& options);
void submit(const Executor& exec, const BatchPlan& plan, std::span<const Array> arguments = {});
void submit(const Executor& exec, const BatchPlan& plan, std::span<const Argument> arguments);
/// For a caller that has checked the arguments against the same parameters.
void submit(const Executor& exec, const BatchPlan& plan, const Shifts& shifts);

}  // namespace detail
}  // namespace restride
