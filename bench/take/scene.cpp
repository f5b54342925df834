#include "take/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "errors.hpp"
#include "input/random.hpp"
#include "kokkos/takes.hpp"
#include "measure/patterns.hpp"

namespace restride::bench {
namespace {

struct Records {
  std::int64_t count;  ///< Of the array that has the list.
  std::int64_t fields;
  Dtype dtype;
  bool src_left;
  bool dst_left;
};

struct Order {
  const char* name;
  std::int64_t window;  ///< Indices are shuffled among so many neighbours,
  int percent;          ///< and this share of the records is listed.
};

constexpr std::array<Order, 4> orders{{{"shuffled", std::numeric_limits<int>::max(), 100},
                                       {"local", 256, 100},
                                       {"dense", 1, 90},
                                       {"sparse", 1, 10}}};

std::vector<Records> records_of(const std::string& suite) {
  using enum Dtype;
  constexpr std::int64_t mi = 1 << 20;
  if (suite.ends_with("-other")) {
    return {{6'000'000, 5, f32, true, true},    {2'000'000, 13, f64, true, false},
            {3'000'000, 11, f32, false, true},  {9'000'000, 2, f64, false, false},
            {1'500'000, 19, f64, false, false}, {500'000, 100, f32, false, false}};
  }
  return {{4 * mi, 7, f64, true, true},    {4 * mi, 7, f64, true, false},
          {4 * mi, 7, f64, false, true},   {4 * mi, 7, f64, false, false},
          {16 * mi, 3, f32, false, false}, {mi / 4, 512, i16, false, false}};
}

struct TakeCase {
  Records records;
  Order order;
  bool scatters;

  [[nodiscard]] std::int64_t listed() const {
    return std::max<std::int64_t>(1, records.count * order.percent / 100);
  }
  [[nodiscard]] std::int64_t bytes(std::int64_t count) const {
    return count * records.fields * static_cast<std::int64_t>(size_of(records.dtype));
  }
  [[nodiscard]] std::int64_t list_bytes() const { return listed() * std::int64_t{sizeof(int)}; }

  [[nodiscard]] std::vector<int> list(std::uint64_t seed) const {
    Random random(seed);
    std::vector<int> indices;
    for (int k = 0; k < records.count; ++k) {
      if (random.below(records.count - k) < listed() - std::ssize(indices)) indices.push_back(k);
    }
    for (std::int64_t k = 0; k < listed(); ++k)
      std::swap(indices[k], indices[k - random.below(k % order.window + 1)]);
    return indices;
  }
};

/// The output, what a thread for each record makes of it, the input and the list, in turn.
class TakeScene final : public Scene {
 public:
  TakeScene(Space& space, const TakeCase& work, std::uint64_t seed)
      : space_(&space),
        work_(work),
        blank_(pattern_for(work.records.dtype, work.records.dtype, seed + 1)),
        slot_(((work.bytes(work.records.count) + work.list_bytes()) / page_bytes + 1) * page_bytes),
        data_(space.buffer(Memory::device, 3 * slot_ + work.list_bytes())) {
    const std::vector<int> list = work.list(seed);
    space.copy(slot(3), reinterpret_cast<const std::byte*>(list.data()), work.list_bytes());
    space.fill(slot(2), slot_, pattern_for(work.records.dtype, work.records.dtype, seed));
    space.fill(slot(1), slot_, blank_);
    space.fence();
    thread_a_record(space.place(), operands(slot(1)))();
    space.fence();
  }

  [[nodiscard]] Space& space() const override { return *space_; }
  [[nodiscard]] std::int64_t plain_bytes() const override {
    return work_.bytes(work_.listed()) + work_.list_bytes() / 2;
  }
  [[nodiscard]] bool needs_wall_time() const override { return false; }

  void poison() override {
    space_->fill(data_, slot_, blank_);
    space_->fence();
  }

  std::string verify(Expect expect) override {
    const auto wrong = expect == Expect::bytes
                           ? first_difference(*space_, data_, slot(2), plain_bytes())
                           : first_difference(*space_, data_, slot(1), slot_);
    return wrong ? fmt::format("the first wrong byte is number {} of the output", *wrong) : "";
  }

  Contender prepare(const std::string& name) override {
    if (name == "memcpy")
      return {[this] { space_->copy(data_, slot(2), plain_bytes()); }, {}, Expect::bytes};
    const auto make = name == "records"    ? thread_a_record
                      : name == "elements" ? thread_an_element
                                           : taken_copy;
    return {make(space_->place(), operands(data_))};
  }

 private:
  [[nodiscard]] std::byte* slot(int number) const { return data_ + number * slot_; }

  [[nodiscard]] TakeOperands operands(std::byte* dst) const {
    const Records& records = work_.records;
    const Memory memory = space_->place() == Place::device ? Memory::device : Memory::host;
    const auto matrix = [&](std::byte* data, bool has_list, bool left) {
      const std::int64_t count = has_list ? records.count : work_.listed();
      return make_array(data, records.dtype, memory, Extents{count, records.fields},
                        left ? Extents{1, count} : Extents{records.fields, 1});
    };
    return {matrix(dst, work_.scatters, records.dst_left),
            matrix(slot(2), !work_.scatters, records.src_left),
            make_array(slot(3), Dtype::i32, memory, Extents{work_.listed()}, Extents{1}),
            work_.scatters};
  }

  Space* space_;
  TakeCase work_;
  Pattern blank_;
  std::int64_t slot_;
  std::byte* data_;
};

Job take_job(const std::string& suite, const TakeCase& work) {
  const Records& records = work.records;
  const auto layout = [](bool left) { return left ? "left" : "right"; };
  const std::int64_t payload = work.bytes(work.listed());
  return workload_job(
      suite,
      fmt::format("{}_{}_{}_{}_{}_{}", work.scatters ? "scatter" : "gather", records.fields,
                  to_string(records.dtype), layout(records.src_left), layout(records.dst_left),
                  work.order.name),
      {"take",
       fmt::format("{} of {} records", work.listed(), records.count),
       work.listed() * records.fields,
       payload + work.list_bytes(),
       payload,
       {"memcpy", "restride", "records", "elements"},
       [work](Space& space, std::uint64_t seed) {
         return std::make_unique<TakeScene>(space, work, seed);
       }});
}

}  // namespace

std::vector<std::string> take_suite_names() {
  return {"gather", "scatter", "gather-other", "scatter-other"};
}

std::vector<Job> take_jobs(std::vector<std::string> suites, double scale) {
  if (suites.empty()) suites = {"gather", "scatter"};
  std::vector<Job> jobs;
  for (const std::string& suite : suites) {
    for (Records records : records_of(suite)) {
      const double count = std::max(1.0, scale * static_cast<double>(records.count));
      if (count * static_cast<double>(records.fields) > std::numeric_limits<int>::max())
        throw UsageError("--scale gives an array of records over 2^31 elements, the loops' limit");
      records.count = static_cast<std::int64_t>(count);
      for (const Order& order : orders)
        jobs.push_back(take_job(suite, {records, order, suite.starts_with("scatter")}));
    }
  }
  return jobs;
}

}  // namespace restride::bench
