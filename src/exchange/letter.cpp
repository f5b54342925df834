#include "exchange/letter.hpp"

#include <array>
#include <limits>
#include <span>
#include <utility>

namespace restride::detail::exchange {
namespace {

/// A count is an `int` before MPI 4.
MPI_Datatype type_of_bytes(std::int64_t bytes) {
  constexpr int block = 1 << 30;
  std::array<MPI_Datatype, 2> types{MPI_DATATYPE_NULL, MPI_BYTE};
  MPI_Type_contiguous(block, MPI_BYTE, types.data());
  const std::array counts{static_cast<int>(bytes / block), static_cast<int>(bytes % block)};
  const std::array<MPI_Aint, 2> starts{0, bytes - bytes % block};
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, counts.data(), starts.data(), types.data(), &whole);
  MPI_Type_free(types.data());
  return whole;
}

/// The first step is a run of bytes.
MPI_Datatype type_of_steps(std::span<const Step> steps) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(steps.front().count, MPI_BYTE, &type);
  for (const auto& [count, stride] : steps.subspan(1)) {
    MPI_Datatype inner = type;
    MPI_Type_create_hvector(count, 1, stride, inner, &type);
    MPI_Type_free(&inner);
  }
  return type;
}

}  // namespace

Letter::Letter(const Message& message, bool sends)
    : message_(&message), sends_(sends), distances_(message.segments.size()) {
  for (const auto& [data, bytes, moves, steps] : message.segments) {
    const bool plain = steps.empty() && bytes <= std::numeric_limits<int>::max();
    counts_.push_back(plain ? static_cast<int>(bytes) : 1);
    types_.push_back(plain           ? MPI_BYTE
                     : steps.empty() ? type_of_bytes(bytes)
                                     : type_of_steps(steps));
    if (!plain) MPI_Type_commit(&types_.back());
  }
}

void Letter::post(const Shifts& shifts, int tag, MPI_Comm comm, MPI_Request* request) {
  const bool lone = types_.size() == 1;
  if (!lone) join_segments(shifts);
  std::byte* const data = address_of(0, shifts);
  const int count = lone ? counts_[0] : 1;
  MPI_Datatype type = lone ? types_[0] : joined_;
  sends_ ? MPI_Isend(data, count, type, message_->peer, tag, comm, request)
         : MPI_Irecv(data, count, type, message_->peer, tag, comm, request);
}

void Letter::free_types() {
  if (joined_ != MPI_DATATYPE_NULL) MPI_Type_free(&joined_);
  for (MPI_Datatype& type : types_) {
    if (type != MPI_BYTE) MPI_Type_free(&type);
  }
}

std::byte* Letter::address_of(std::size_t segment, const Shifts& shifts) const {
  return message_->segments[segment].data + shifts.of[message_->segments[segment].moves];
}

void Letter::join_segments(const Shifts& shifts) {
  bool fits = joined_ != MPI_DATATYPE_NULL;
  const auto first = reinterpret_cast<MPI_Aint>(address_of(0, shifts));
  for (std::size_t k = 1; k < distances_.size(); ++k) {
    const MPI_Aint distance = reinterpret_cast<MPI_Aint>(address_of(k, shifts)) - first;
    if (std::exchange(distances_[k], distance) != distance) fits = false;
  }
  if (fits) return;
  if (joined_ != MPI_DATATYPE_NULL) MPI_Type_free(&joined_);
  MPI_Type_create_struct(static_cast<int>(types_.size()), counts_.data(), distances_.data(),
                         types_.data(), &joined_);
  MPI_Type_commit(&joined_);
}

}  // namespace restride::detail::exchange
