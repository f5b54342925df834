#include <restride/options.hpp>

namespace restride {

std::string_view to_string(Kernel kernel) {
  switch (kernel) {
    case Kernel::contiguous:
      return "contiguous";
    case Kernel::rows:
      return "rows";
    case Kernel::tiled:
      return "tiled";
    case Kernel::indexed:
      return "indexed";
    case Kernel::blocked:
      return "blocked";
    default:
      return "automatic";
  }
}

std::string_view to_string(Access access) {
  switch (access) {
    case Access::packed:
      return "packed";
    case Access::gather:
      return "gather";
    default:
      return "automatic";
  }
}

}  // namespace restride
