#include "exchange/ranks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>

#include "core/text.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace restride::detail::exchange {
namespace {

constexpr std::int64_t max_count = std::numeric_limits<int>::max();

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace

bool mpi_takes_device_memory() {
#if defined(CRAY_MPICH_VERSION)
  const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return enabled != nullptr && std::string_view(enabled) == "1";
#elif defined(RESTRIDE_CUDA) && (defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA))
  return MPIX_Query_cuda_support() != 0;
#elif defined(RESTRIDE_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM)
  return MPIX_Query_rocm_support() != 0;
#elif defined(RESTRIDE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  return MPIX_Query_hip_support() != 0;
#else
  return false;
#endif
}

void Ranks::check_running() {
  if (!mpi_is_running()) fail("an exchange must come after MPI_Init, and before MPI_Finalize");
}

Ranks::Ranks(MPI_Comm comm) {
  check_running();
  int between_groups = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &between_groups);
  if (comm == MPI_COMM_NULL || between_groups != 0)
    fail("an exchange needs the communicator of one group of ranks");
  MPI_Comm_dup(comm, &comm_);
  // After a failed message no rank can know what was written.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

Ranks::~Ranks() {
  if (!mpi_is_running()) return;
  wait();
  for (std::vector<Letter>& letters : letters_) {
    for (Letter& letter : letters) letter.free_types();
  }
  MPI_Comm_free(&comm_);
}

void Ranks::together(const std::function<void()>& step) const {
  std::string message;
  int lowest = size_;
  try {
    step();
  } catch (const std::exception& error) {
    message = text("on rank ", rank_, ", ", reason_of(error));
    lowest = rank_;
  }
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, comm_);
  if (lowest == size_) return;
  auto length = static_cast<int>(message.size());
  MPI_Bcast(&length, 1, MPI_INT, lowest, comm_);
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, lowest, comm_);
  fail(message);
}

bool Ranks::agree(int value) const {
  std::array extremes{value, -value};
  MPI_Allreduce(MPI_IN_PLACE, extremes.data(), 2, MPI_INT, MPI_MAX, comm_);
  return extremes[0] == -extremes[1];
}

Words Ranks::gather(const Words& mine) const {
  const auto own = static_cast<int>(std::min(max_count, std::ssize(mine)));
  std::vector<int> counts(size_);
  MPI_Allgather(&own, 1, MPI_INT, counts.data(), 1, MPI_INT, comm_);
  const std::int64_t total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  if (total >= max_count)
    fail("describing all ranks' pieces takes ", total, " numbers; the limit is 2^31");
  std::vector<int> starts(size_);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  Words all;
  together([&] { all.resize(total); });
  MPI_Allgatherv(mine.data(), own, MPI_INT64_T, all.data(), counts.data(), starts.data(),
                 MPI_INT64_T, comm_);
  return all;
}

std::int64_t Ranks::node() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return static_cast<std::int64_t>(
      std::hash<std::string_view>()(std::string_view(name.data(), length)));
}

void Ranks::prepare(const Route& route, Direction direction) {
  std::vector<Letter>& letters = letters_.at(static_cast<std::size_t>(direction));
  for (const Message& message : route.receives) letters.emplace_back(message, false);
  // Each rank starts with the peer after itself, so that they don't all send to the same one first.
  const auto later = std::find_if(route.sends.begin(), route.sends.end(),
                                  [&](const Message& message) { return message.peer > rank_; });
  for (std::size_t k = 0; k < route.sends.size(); ++k)
    letters.emplace_back(route.sends[(later - route.sends.begin() + k) % route.sends.size()], true);
  under_way_.reserve(letters.size());
}

void Ranks::start(Direction direction, const Shifts& shifts) {
  const auto tag = static_cast<int>(direction);
  for (Letter& letter : letters_.at(tag))
    letter.post(shifts, tag, comm_, &under_way_.emplace_back());
}

void Ranks::wait() {
  if (under_way_.empty()) return;
  MPI_Waitall(static_cast<int>(under_way_.size()), under_way_.data(), MPI_STATUSES_IGNORE);
  under_way_.clear();
}

}  // namespace restride::detail::exchange
