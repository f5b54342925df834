#include "run/world.hpp"

namespace restride::bench {

std::unique_ptr<World> join_world() { return std::make_unique<World>(); }

}  // namespace restride::bench
