#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "errors.hpp"
#include "exchange/rivals.hpp"
#include "exchange/scene.hpp"
#include "kokkos/exchange.hpp"
#include "measure/row.hpp"

namespace restride::bench {
namespace {

constexpr std::byte poison_byte{0xFF};

/// Each element's bits follow from its global index, so a rank knows its answer without a message.
class ExchangeScene final : public Scene {
 public:
  ExchangeScene(Space& space, Seat seat, Buffers buffers, std::uint64_t seed)
      : space_(&space), seat_(std::move(seat)), buffers_(buffers), pattern_{seed} {
    std::int64_t sent = 0;
    for (int peer = 0; peer < seat_.ranks; ++peer) {
      plain_bytes_ += seat_.elements_between(seat_.rank, peer) * seat_.element();
      sent += seat_.elements_between(peer, seat_.rank) * seat_.element();
    }
    room_ = (std::max({seat_.to().elements() * seat_.element(),
                       seat_.holder().elements() * seat_.element(), sent}) /
                 page_bytes +
             2) *
            page_bytes;
    std::string reason = "another rank has no room for it";
    try {
      // Two rooms stay untouched, and stand for the messages that the implementations allocate.
      image_ = space.buffer(Memory::host, 5 * room_);
      data_ = space.buffer(Memory::device, 3 * room_);
    } catch (const Skip& skip) {
      reason = skip.what();
    }
    if (agree(data_ == nullptr ? 1 : 0) > 0) throw Skip(reason);
    std::memset(image_, static_cast<int>(poison_byte), 3 * room_);
    write(image_ + holder_at(), seat_.holder(),
          share_from(seat_.exchange, seat_.ranks, seat_.rank));
    write(image_ + 2 * room_, seat_.to(), seat_.to());
    space.copy(data_ + 2 * room_, image_ + 2 * room_, room_);
  }

  [[nodiscard]] Space& space() const override { return *space_; }
  [[nodiscard]] std::int64_t plain_bytes() const override { return plain_bytes_; }
  [[nodiscard]] bool needs_wall_time() const override { return true; }

  double agree(double mine) final {
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return mine;
  }

  void poison() override {
    space_->copy(data_, image_, 2 * room_);
    // The plain copies have one byte throughout, so that any rank's share is as good as another's.
    if (plain_) space_->set(data_ + room_, std::byte{1}, room_);
    space_->fence();
  }

  std::string verify(Expect expect) override {
    if (expect == Expect::bytes)
      return space_->equal(data_, data_ + room_, plain_bytes_) ? "" : "the bytes differ";
    // FFTW uses the room behind the array.
    const std::int64_t bytes =
        expect == Expect::once ? seat_.to().elements() * seat_.element() : room_;
    const auto wrong = first_difference(*space_, data_, data_ + 2 * room_, bytes);
    if (!wrong) return {};
    return fmt::format("the first wrong element is number {} of the piece at ({})",
                       *wrong / seat_.element(), fmt::join(seat_.to().first, ", "));
  }

  Contender prepare(const std::string& name) override {
    plain_ = name == "memcpy" || name == "alltoallv";
    if (name == "memcpy")
      return {[this] { space_->copy(data_, data_ + room_, plain_bytes_); }, {}, Expect::bytes};
    if (name == "alltoallv")
      return {bare_alltoallv(seat_, data_, data_ + room_), {}, Expect::bytes};
    if (name == "alltoallw") return {typed_alltoallw(seat_, data_, data_ + holder_at())};
    if (name == "fftw")
      return {fftw_transpose(seat_, data_, data_ + room_, room_), {}, Expect::once};
    const Share from = share_from(seat_.exchange, seat_.ranks, seat_.rank);
    const bool wraps = seat_.exchange.scheme == Scheme::halo;
    Contender contender;
    agree(0);
    const double seconds = wall_time(*space_, [&] {
      contender.task =
          library_exchange(space_->place(), pieces(data_, seat_.to(), seat_.to()),
                           pieces(data_ + holder_at(), seat_.holder(), from),
                           {wraps ? seat_.exchange.shape : Extents(), buffers_}, contender.label);
    });
    contender.counters[planning_counter] = seconds * 1e3;
    return contender;
  }

 private:
  [[nodiscard]] std::int64_t holder_at() const {
    return seat_.exchange.scheme == Scheme::halo ? 0 : room_;
  }

  [[nodiscard]] std::vector<detail::HeldPiece> pieces(std::byte* data, const Share& array,
                                                      Range box) const {
    const Extents strides = array.strides();
    for (std::size_t k = 0; k < strides.size(); ++k)
      data += (box.first[k] - array.first[k]) * strides[k] * seat_.element();
    const Memory memory = space_->place() == Place::host ? Memory::host : Memory::device;
    const auto fields =
        seat_.exchange.first_axis == FirstAxis::fields ? std::exchange(box.extents[0], 1) : 1;
    std::vector<detail::HeldPiece> list;
    for (int field = 0; field < fields; ++field, data += strides[0] * seat_.element()) {
      list.push_back(
          {make_array(data, seat_.exchange.dtype, memory, box.extents, strides), box.first, field});
    }
    return list;
  }

  /// Gives a box of an array on the host its values.
  void write(std::byte* data, const Share& array, const Range& box) const {
    const Extents& shape = seat_.exchange.shape;
    const Extents strides = array.strides();
    const std::int64_t size = seat_.element();
    Extents index = box.first;
    for (std::int64_t left = box.elements(); left > 0; --left) {
      std::int64_t global = 0;
      std::int64_t local = 0;
      for (std::size_t k = 0; k < shape.size(); ++k) {
        global = global * shape[k] + index[k] +
                 (index[k] < 0           ? shape[k]
                  : index[k] >= shape[k] ? -shape[k]
                                         : 0);
        local += (index[k] - array.first[k]) * strides[k];
      }
      const std::array words{pattern_.word(2 * global), pattern_.word(2 * global + 1)};
      std::memcpy(data + local * size, words.data(), size);
      for (const std::int64_t axis : array.order) {
        if (++index[axis] < box.first[axis] + box.extents[axis]) break;
        index[axis] = box.first[axis];
      }
    }
  }

  Space* space_;
  Seat seat_;
  Buffers buffers_;
  Pattern pattern_;
  std::int64_t plain_bytes_ = 0;
  std::int64_t room_ = 0;
  /// What the rank wants, what it has, and the answer, each in that room. The image is on the host.
  std::byte* data_ = nullptr;
  std::byte* image_ = nullptr;
  bool plain_ = false;
};

}  // namespace

Job exchange_job(const ExchangeCase& exchange, Place place, Buffers buffers) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &started);
    std::atexit([] { MPI_Finalize(); });
  }
  Seat seat{exchange, 1, 0};
  MPI_Comm_size(MPI_COMM_WORLD, &seat.ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &seat.rank);
  Workload workload{exchange_operation,    describe(exchange, seat.ranks), 0, 0, 0,
                    {"memcpy", "restride"}};
  for (int peer = 0; peer < seat.ranks; ++peer)
    workload.elements += seat.elements_between(seat.rank, peer);
  workload.bytes_read = workload.bytes_written = workload.elements * seat.element();
  if (place == Place::host)
    workload.implementations.insert(workload.implementations.end(), {"alltoallv", "alltoallw"});
  if (place == Place::host && fftw_applies(exchange)) workload.implementations.emplace_back("fftw");
  workload.set_up = [seat, buffers](Space& space, std::uint64_t seed) {
    return std::make_unique<ExchangeScene>(space, seat, buffers, seed);
  };
  return workload_job(exchange.list, exchange.name, std::move(workload));
}

}  // namespace restride::bench
