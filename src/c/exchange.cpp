#include <restride_exchange.h>

#include <algorithm>
#include <span>
#include <utility>

#include <restride/block.hpp>

#include "c/calls.hpp"
#include "exchange/foreign.hpp"

namespace exchange = restride::detail::exchange;

struct restride_exchange : exchange::Foreign {
  using Foreign::Foreign;
};

namespace restride::c {
namespace {

static_assert(RESTRIDE_FOLD_MAX == static_cast<int>(Direction::fold_max) &&
              RESTRIDE_BUFFERS_PINNED == static_cast<int>(Buffers::pinned) &&
              RESTRIDE_OWNER_FIRST == static_cast<int>(Owner::first));

template <class T>
std::span<T> list_of(T* items, int count, const char* name) {
  if (count < 0) detail::fail("the length of ", name, " is ", count);
  return {count > 0 ? &required(items, name) : items, static_cast<std::size_t>(count)};
}

Axes axes_of(const std::int64_t* numbers, int count, const char* name) {
  if (count > max_rank) detail::fail(name, " has ", count, " axes; the limit is ", max_rank);
  return list_of(numbers, count, name);
}

std::vector<detail::HeldPiece> pieces_of(const restride_piece* given, int count, const char* name) {
  std::vector<detail::HeldPiece> pieces;
  for (const restride_piece& piece : list_of(given, count, name)) {
    pieces.push_back({arrays_of(&piece.array, 1, "a piece").front(),
                      axes_of(piece.first, piece.array.rank, "a piece"), piece.field});
  }
  return pieces;
}

ExchangeOptions options_of(const restride_exchange_options& given) {
  const auto parameters = arrays_of(given.parameters, given.parameter_count, "a parameter");
  return {axes_of(given.period, given.period_axes, "the period"),
          Buffers{given.buffers},
          Owner{given.owner},
          {parameters.begin(), parameters.end()}};
}

int begin(restride_exchange* handle, int direction, const restride_array* arguments, int count,
          bool finishes) {
  return guarded([&] {
    const exchange::Given given([&] { return arrays_of(arguments, count, "an argument"); });
    required(handle, "exchange").start(Direction{direction}, given, finishes);
  });
}

}  // namespace
}  // namespace restride::c

using namespace restride::c;

int restride_exchange_create(restride_exchange** exchange, MPI_Comm comm, const restride_piece* to,
                             int to_count, const restride_piece* from, int from_count,
                             const restride_exchange_options* options) {
  return guarded([&] {
    exchange::Description description;
    description.read([&] {
      required(exchange, "exchange") = nullptr;
      description.pieces = {pieces_of(to, to_count, "to"), pieces_of(from, from_count, "from")};
      if (options != nullptr) description.options = options_of(*options);
    });
    start();
    auto made = std::make_unique<restride_exchange>(comm, std::move(description));
    required(exchange, "exchange") = made.release();
  });
}

int restride_exchange_run(restride_exchange* exchange, int direction,
                          const restride_array* arguments, int count) {
  return begin(exchange, direction, arguments, count, true);
}

int restride_exchange_start(restride_exchange* exchange, int direction,
                            const restride_array* arguments, int count) {
  return begin(exchange, direction, arguments, count, false);
}

int restride_exchange_test(restride_exchange* exchange, int* arrived) {
  return guarded(
      [&] { required(arrived, "arrived") = required(exchange, "exchange").test() ? 1 : 0; });
}

int restride_exchange_finish(restride_exchange* exchange) {
  return guarded([&] { required(exchange, "exchange").finish(); });
}

void restride_exchange_free(restride_exchange* exchange) { delete exchange; }

int restride_block_of(int axes, const int64_t* extents, const int64_t* grid, int rank,
                      int64_t* block_first, int64_t* block_extents) {
  return guarded([&] {
    const restride::Block block =
        restride::block_of(axes_of(extents, axes, "extents"), axes_of(grid, axes, "grid"), rank);
    const auto first = list_of(block_first, axes, "block_first");
    std::ranges::copy(block.extents, list_of(block_extents, axes, "block_extents").begin());
    std::ranges::copy(block.first, first.begin());
  });
}
