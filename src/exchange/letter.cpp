#include "exchange/letter.hpp"

#include <array>
#include <limits>
#include <span>
#include <utility>

#include "exchange/calls.hpp"

namespace restride::detail::exchange {
namespace {

using Type = Letter::Type;

template <class Create, class... Given>
Type make_type(Create create, Given... given) {
  MPI_Datatype made = MPI_DATATYPE_NULL;
  check(create(given..., &made));
  Type type(new MPI_Datatype(made), [](MPI_Datatype* own) {
    if (mpi_is_running()) MPI_Type_free(own);  // A failure could only leak it.
    delete own;
  });
  check(MPI_Type_commit(type.get()));
  return type;
}

/// A count is an `int` before MPI 4.
Type type_of_bytes(std::int64_t bytes) {
  constexpr int block = 1 << 30;
  const Type blocks = make_type(MPI_Type_contiguous, block, MPI_BYTE);
  const std::array<MPI_Datatype, 2> types{*blocks, MPI_BYTE};
  const std::array counts{static_cast<int>(bytes / block), static_cast<int>(bytes % block)};
  const std::array<MPI_Aint, 2> starts{0, bytes - bytes % block};
  return make_type(MPI_Type_create_struct, 2, counts.data(), starts.data(), types.data());
}

/// The first step is a run of bytes.
Type type_of_steps(std::span<const Step> steps) {
  Type type = make_type(MPI_Type_contiguous, steps.front().count, MPI_BYTE);
  for (const auto& [count, stride] : steps.subspan(1))
    type = make_type(MPI_Type_create_hvector, count, 1, stride, *type);
  return type;
}

}  // namespace

Letter::Letter(Message message, bool sends)
    : message_(std::move(message)), sends_(sends), distances_(message_.segments.size()) {
  for (const auto& [data, bytes, moves, steps] : message_.segments) {
    const bool plain = steps.empty() && bytes <= std::numeric_limits<int>::max();
    if (!plain) own_types_.push_back(steps.empty() ? type_of_bytes(bytes) : type_of_steps(steps));
    counts_.push_back(plain ? static_cast<int>(bytes) : 1);
    types_.push_back(plain ? MPI_BYTE : *own_types_.back());
  }
}

void Letter::post(const Shifts& shifts, int tag, MPI_Comm comm, MPI_Request* request) {
  const bool lone = types_.size() == 1;
  if (!lone) join_segments(shifts);
  std::byte* const data = address_of(0, shifts);
  const int count = lone ? counts_[0] : 1;
  MPI_Datatype type = lone ? types_[0] : *joined_;
  check(sends_ ? MPI_Isend(data, count, type, peer(), tag, comm, request)
               : MPI_Irecv(data, count, type, peer(), tag, comm, request));
}

std::byte* Letter::address_of(std::size_t segment, const Shifts& shifts) const {
  return message_.segments[segment].data + shifts.of[message_.segments[segment].moves];
}

void Letter::join_segments(const Shifts& shifts) {
  const auto first = reinterpret_cast<MPI_Aint>(address_of(0, shifts));
  for (std::size_t k = 1; k < distances_.size(); ++k) {
    const MPI_Aint distance = reinterpret_cast<MPI_Aint>(address_of(k, shifts)) - first;
    if (std::exchange(distances_[k], distance) != distance) joined_.reset();
  }
  if (joined_) return;
  joined_ = make_type(MPI_Type_create_struct, static_cast<int>(types_.size()), counts_.data(),
                      distances_.data(), types_.data());
}

}  // namespace restride::detail::exchange
