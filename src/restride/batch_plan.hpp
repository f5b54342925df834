#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

#include <restride/detail/call.hpp>
#include <restride/options.hpp>

namespace restride {
namespace detail {

struct Entries;
struct BatchPlanData;

/// A `Batch` without its templates.
class BatchList {
 public:
  BatchList();
  BatchList(const BatchList& other);
  BatchList(BatchList&& other) noexcept;
  BatchList& operator=(BatchList other) noexcept;
  ~BatchList();

  [[nodiscard]] std::size_t size() const;

  void append(const Call& call);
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

/// The launches that do a batch, on the very arrays that it lists. It is immutable and cheap to
/// copy. It keeps managed Views alive, so like them it must be destroyed before `Kokkos::finalize`.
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
void submit(const Executor& exec, const BatchPlan& plan);

}  // namespace detail
}  // namespace restride
