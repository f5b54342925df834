#include "exchange/window.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "core/integers.hpp"
#include "exchange/calls.hpp"

namespace restride::detail::exchange {

void Window::open(MPI_Comm comm, std::int64_t bytes) {
  if (std::exchange(tried_, true)) return;
  int rank = 0;
  int size = 0;
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_rank(comm, &rank));
  check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  check(MPI_Comm_size(node, &size));
  std::vector<int> ranks(size);
  check(MPI_Allgather(&rank, 1, MPI_INT, ranks.data(), 1, MPI_INT, node));

  // Each part starts on a page, which is the same in every rank's view of it.
  constexpr std::int64_t page = 4096;
  std::byte* part = nullptr;
  check(MPI_Comm_set_errhandler(node, MPI_ERRORS_RETURN));
  const auto all = [&](bool mine) {
    int least = mine ? 1 : 0;
    check(MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_INT, MPI_MIN, node));
    return least != 0;
  };
  // A container may have little shared memory, whose lack MPI reports late or on one rank only.
  std::error_code unknown;
  const std::uintmax_t room = std::filesystem::space("/dev/shm", unknown).available;
  const bool made = all(room / size / 2 >= static_cast<std::uintmax_t>(bytes)) &&
                    all(MPI_Win_allocate_shared(bytes + page, 1, MPI_INFO_NULL, node, &part,
                                                &window_) == MPI_SUCCESS);
  check(MPI_Comm_free(&node));
  if (!made) {
    window_ = MPI_WIN_NULL;
    return;
  }
  check(MPI_Win_lock_all(MPI_MODE_NOCHECK, window_));
  for (int k = 0; k < size; ++k) {
    MPI_Aint length = 0;
    int unit = 0;
    check(MPI_Win_shared_query(window_, k, &length, &unit, &part));
    const auto address = reinterpret_cast<std::intptr_t>(part);
    parts_[ranks[k]] = part + (round_up(address, page) - address);
  }
}

void Window::close() {
  if (window_ == MPI_WIN_NULL) return;
  parts_.clear();
  check(MPI_Win_unlock_all(window_));
  check(MPI_Win_free(&window_));
}

std::byte* Window::part_of(int rank) const {
  const auto found = parts_.find(rank);
  return found != parts_.end() ? found->second : nullptr;
}

void Window::synchronize() const { check(MPI_Win_sync(window_)); }

}  // namespace restride::detail::exchange
