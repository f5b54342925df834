#include "kokkos/exchange.hpp"

#include <memory>

#include <restride/exchange.hpp>

#include "kokkos/dispatch.hpp"

namespace restride::bench {

Task library_exchange(Place place, const std::vector<detail::HeldPiece>& to,
                      const std::vector<detail::HeldPiece>& from, const ExchangeOptions& options,
                      std::string& description) {
  const auto pieces = [](const std::vector<detail::HeldPiece>& held) {
    std::vector<Piece> list;
    list.reserve(held.size());
    for (const auto& piece : held) list.emplace_back(piece.array, piece.first, piece.field);
    return list;
  };
  const auto exchange = with_space(place, [&](const auto& exec) {
    return std::make_shared<Exchange>(exec, MPI_COMM_WORLD, pieces(to), pieces(from), options);
  });
  description = to_string(*exchange);
  return [exchange] { exchange->run(); };
}

}  // namespace restride::bench
