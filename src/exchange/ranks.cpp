#include "exchange/ranks.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <numeric>
#include <string_view>

#include "core/text.hpp"
#include "exchange/calls.hpp"

namespace restride::detail::exchange {
namespace {

constexpr std::int64_t max_count = std::numeric_limits<int>::max();

using Attribute = std::shared_ptr<Ranks>;

int forget(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*state*/) {
  const std::unique_ptr<Attribute> attribute(static_cast<Attribute*>(value));
  try {
    if (mpi_is_running()) (*attribute)->window().close();
    return MPI_SUCCESS;
  } catch (const std::exception&) {
    return MPI_ERR_OTHER;
  }
}

/// Null if it has none.
template <class T>
T* attribute_of(MPI_Comm comm, int key) {
  T* value = nullptr;
  int found = 0;
  check(MPI_Comm_get_attr(comm, key, static_cast<void*>(&value), &found));
  return found != 0 ? value : nullptr;
}

}  // namespace

Line::Line(MPI_Comm comm) {
  require_mpi();
  int between_groups = 0;
  if (comm != MPI_COMM_NULL) check(MPI_Comm_test_inter(comm, &between_groups));
  if (comm == MPI_COMM_NULL || between_groups != 0)
    fail("an exchange needs the communicator of one group of ranks");
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &made, nullptr));
    return made;
  }();
  if (const auto* kept = attribute_of<Attribute>(comm, key)) ranks = *kept;
  if (!ranks || ranks->tags_left_ < count) {
    ranks = std::make_shared<Ranks>(comm);
    check(MPI_Comm_set_attr(comm, key, new Attribute(ranks)));
  }
  first_tag = ranks->tags_left_ -= count;
}

Ranks::Ranks(MPI_Comm comm) : tags_left_(*attribute_of<int>(MPI_COMM_WORLD, MPI_TAG_UB)) {
  check(MPI_Comm_dup(comm, &comm_));
  // After a failed message no rank can know what was written.
  check(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL));
  check(MPI_Comm_rank(comm_, &rank_));
  check(MPI_Comm_size(comm_, &size_));
}

Ranks::~Ranks() {
  if (mpi_is_running()) MPI_Comm_free(&comm_);  // Its errors are fatal.
}

int Ranks::least(int mine) const {
  check(MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_INT, MPI_MIN, comm_));
  return mine;
}

bool Ranks::any(bool mine) const { return least(mine ? 0 : 1) == 0; }

std::string Ranks::first_mistake(const std::function<void()>& step) const {
  std::string message;
  try {
    step();
  } catch (const std::exception& error) {
    message = text("on rank ", rank_, ", ", reason_of(error));
  }
  const int lowest = least(message.empty() ? size_ : rank_);
  if (lowest == size_) return {};
  auto length = static_cast<int>(message.size());
  check(MPI_Bcast(&length, 1, MPI_INT, lowest, comm_));
  message.resize(length);
  check(MPI_Bcast(message.data(), length, MPI_CHAR, lowest, comm_));
  return message;
}

void Ranks::together(const std::function<void()>& step) const {
  if (const std::string message = first_mistake(step); !message.empty()) fail(message);
}

Words Ranks::gather(const Words& mine) const {
  const auto own = static_cast<int>(std::min(max_count, std::ssize(mine)));
  std::vector<int> counts(size_);
  check(MPI_Allgather(&own, 1, MPI_INT, counts.data(), 1, MPI_INT, comm_));
  const std::int64_t total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  if (total >= max_count)
    fail("describing all ranks' pieces takes ", total, " numbers; the limit is 2^31");
  std::vector<int> starts(size_);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  Words all;
  together([&] { all.resize(total); });
  check(MPI_Allgatherv(mine.data(), own, MPI_INT64_T, all.data(), counts.data(), starts.data(),
                       MPI_INT64_T, comm_));
  return all;
}

std::int64_t Ranks::node() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check(MPI_Get_processor_name(name.data(), &length));
  return static_cast<std::int64_t>(
      std::hash<std::string_view>()(std::string_view(name.data(), length)));
}

}  // namespace restride::detail::exchange
