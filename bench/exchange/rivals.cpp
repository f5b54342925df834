#include "exchange/rivals.hpp"

#include <mpi.h>

#include <array>
#include <limits>
#include <memory>
#include <numeric>

#include "errors.hpp"

#ifdef RESTRIDE_BENCH_HAS_FFTW
#include <fftw3-mpi.h>
#endif

namespace restride::bench {
namespace {

void skip_if_any(bool mine, const char* reason) {
  int any = mine ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (any != 0) throw Skip(reason);
}

/// Owns the types that it makes.
class Types {
 public:
  explicit Types(std::int64_t bytes) {
    MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, fresh());
  }
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;
  ~Types() {
    for (MPI_Datatype& type : made_) MPI_Type_free(&type);
  }

  MPI_Datatype element() {
    MPI_Type_commit(made_.data());
    return made_.front();
  }

  /// These boxes of an array, each with its elements in `order`.
  MPI_Datatype boxes(const Share& array, const std::vector<Range>& ranges, const Extents& order,
                     std::int64_t size) {
    const Extents strides = array.strides();
    std::vector<MPI_Datatype> parts;
    std::vector<MPI_Aint> starts;
    for (const auto& [first, extents] : ranges) {
      MPI_Datatype type = made_.front();
      MPI_Aint start = 0;
      std::array<std::vector<int>, 3> subarray;
      for (const std::int64_t axis : order) {
        subarray[0].push_back(static_cast<int>(array.extents[axis]));
        subarray[1].push_back(static_cast<int>(extents[axis]));
        subarray[2].push_back(static_cast<int>(first[axis] - array.first[axis]));
        if (order == array.order) continue;
        MPI_Type_create_hvector(subarray[1].back(), 1, strides[axis] * size, type, fresh());
        type = made_.back();
        start += subarray[2].back() * strides[axis] * size;
      }
      if (order == array.order) {
        MPI_Type_create_subarray(static_cast<int>(order.size()), subarray[0].data(),
                                 subarray[1].data(), subarray[2].data(), MPI_ORDER_FORTRAN, type,
                                 fresh());
      }
      parts.push_back(made_.back());
      starts.push_back(start);
    }
    if (parts.empty()) return MPI_BYTE;
    MPI_Type_create_struct(static_cast<int>(parts.size()), std::vector(parts.size(), 1).data(),
                           starts.data(), parts.data(), fresh());
    MPI_Type_commit(&made_.back());
    return made_.back();
  }

 private:
  MPI_Datatype* fresh() { return &made_.emplace_back(); }

  std::vector<MPI_Datatype> made_;
};

struct Lists {
  std::vector<int> counts;
  std::vector<int> starts;
  std::vector<MPI_Datatype> types;
};

}  // namespace

std::int64_t Seat::elements_between(int receiver, int sender) const {
  std::int64_t count = 0;
  for (const Move& move : moves_between(exchange, ranks, receiver, sender))
    count += move.to.elements();
  return count;
}

Task bare_alltoallv(const Seat& seat, std::byte* received, const std::byte* sent) {
  Lists in;
  Lists out;
  bool too_many = false;
  for (Lists* lists : {&in, &out}) {
    std::int64_t total = 0;
    for (int peer = 0; peer < seat.ranks; ++peer) {
      const std::int64_t count = lists == &in ? seat.elements_between(seat.rank, peer)
                                              : seat.elements_between(peer, seat.rank);
      lists->counts.push_back(static_cast<int>(count));
      lists->starts.push_back(static_cast<int>(total));
      total += count;
    }
    too_many = too_many || total > std::numeric_limits<int>::max();
  }
  skip_if_any(too_many, "MPI_Alltoallv counts in ints");
  const auto types = std::make_shared<Types>(seat.element());
  return [=, type = types->element(), keep = types] {
    MPI_Alltoallv(sent, out.counts.data(), out.starts.data(), type, received, in.counts.data(),
                  in.starts.data(), type, MPI_COMM_WORLD);
  };
}

Task typed_alltoallw(const Seat& seat, std::byte* to, const std::byte* holder) {
  const auto types = std::make_shared<Types>(seat.element());
  Lists in;
  Lists out;
  for (int peer = 0; peer < seat.ranks; ++peer) {
    for (const bool receives : {true, false}) {
      std::vector<Range> ranges;
      for (const Move& move : moves_between(seat.exchange, seat.ranks, receives ? seat.rank : peer,
                                            receives ? peer : seat.rank)) {
        ranges.push_back(receives ? move.to : move.from);
      }
      Lists& lists = receives ? in : out;
      lists.counts.push_back(ranges.empty() ? 0 : 1);
      lists.starts.push_back(0);
      lists.types.push_back(types->boxes(receives ? seat.to() : seat.holder(), ranges,
                                         seat.holder().order, seat.element()));
    }
  }
  return [=, keep = types] {
    MPI_Alltoallw(holder, out.counts.data(), out.starts.data(), out.types.data(), to,
                  in.counts.data(), in.starts.data(), in.types.data(), MPI_COMM_WORLD);
  };
}

#ifdef RESTRIDE_BENCH_HAS_FFTW

bool fftw_applies(const ExchangeCase& exchange) {
  return exchange.scheme == Scheme::slab && size_of(exchange.dtype) % sizeof(double) == 0;
}

Task fftw_transpose(const Seat& seat, std::byte* to, std::byte* from, std::int64_t bytes) {
  fftw_mpi_init();
  const Extents& shape = seat.exchange.shape;
  const std::array<std::ptrdiff_t, 2> sides{shape[0], shape[1]};
  const std::int64_t doubles =
      std::accumulate(shape.begin() + 2, shape.end(), seat.element() / 8, std::multiplies<>());
  std::array<std::ptrdiff_t, 4> unused{};
  const std::ptrdiff_t room = fftw_mpi_local_size_many_transposed(
      2, sides.data(), doubles, FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK, MPI_COMM_WORLD,
      &unused[0], &unused[1], &unused[2], &unused[3]);
  skip_if_any(room * 8 > bytes, "FFTW wants larger arrays");
  const std::shared_ptr<fftw_plan_s> plan(
      fftw_mpi_plan_many_transpose(sides[0], sides[1], doubles, FFTW_MPI_DEFAULT_BLOCK,
                                   FFTW_MPI_DEFAULT_BLOCK, reinterpret_cast<double*>(from),
                                   reinterpret_cast<double*>(to), MPI_COMM_WORLD,
                                   FFTW_MEASURE | FFTW_DESTROY_INPUT),
      fftw_destroy_plan);
  if (!plan) throw Skip("FFTW has no plan for it");
  return [plan] { fftw_execute(plan.get()); };
}

#else

bool fftw_applies(const ExchangeCase& /*exchange*/) { return false; }

Task fftw_transpose(const Seat& /*seat*/, std::byte* /*to*/, std::byte* /*from*/,
                    std::int64_t /*bytes*/) {
  throw Skip("this build has no FFTW");
}

#endif

}  // namespace restride::bench
