#pragma once

#include <string>
#include <vector>

#include <restride/detail/piece.hpp>

#include "operands.hpp"

namespace restride::bench {

/// Sets up an exchange among all ranks, on the place's default instance, and says what it does.
Task library_exchange(Place place, const std::vector<detail::HeldPiece>& to,
                      const std::vector<detail::HeldPiece>& from, const ExchangeOptions& options,
                      std::string& description);

}  // namespace restride::bench
