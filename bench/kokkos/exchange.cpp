#include "kokkos/exchange.hpp"

#include <memory>

#include <restride/exchange.hpp>

#include "kokkos/dispatch.hpp"

namespace restride::bench {

Task library_exchange(Place place, const detail::HeldPiece& to, const detail::HeldPiece& from,
                      const ExchangeOptions& options, std::string& description) {
  const auto exchange = with_space(place, [&](const auto& exec) {
    return std::make_shared<Exchange>(Exchange(exec, MPI_COMM_WORLD, {{to.array, to.first}},
                                               {{from.array, from.first}}, options));
  });
  description = to_string(*exchange);
  return [exchange] { exchange->run(); };
}

}  // namespace restride::bench
