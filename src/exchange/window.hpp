// A little memory for each rank, which the other ranks of its node can read.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

namespace restride::detail::exchange {

class Window {
 public:
  /// All ranks call these together. Only the first `open` does anything, and it stays closed where
  /// the MPI has no shared memory to give.
  void open(MPI_Comm comm, std::int64_t bytes);
  void close();

  /// Null for a rank of another node, or if it is closed.
  [[nodiscard]] std::byte* part_of(int rank) const;

  /// Comes between the use of a part and the message that tells of it, on both ranks.
  void synchronize() const;

  /// Locked unless another thread has this rank's part.
  [[nodiscard]] std::unique_lock<std::mutex> try_to_take() { return {guard_, std::try_to_lock}; }

 private:
  bool tried_ = false;
  MPI_Win window_ = MPI_WIN_NULL;
  std::map<int, std::byte*> parts_;
  std::mutex guard_;
};

}  // namespace restride::detail::exchange
