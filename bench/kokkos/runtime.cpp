#include "kokkos/runtime.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <exception>
#include <sstream>

namespace restride::bench {

KokkosRuntime::KokkosRuntime(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "restride-bench");
  std::vector<char*> argv(arguments.size() + 1);
  std::transform(arguments.begin(), arguments.end(), argv.begin(),
                 [](std::string& argument) { return argument.data(); });
  int argc = static_cast<int>(arguments.size());
  Kokkos::initialize(argc, argv.data());
}

KokkosRuntime::~KokkosRuntime() {
  if (std::uncaught_exceptions() == 0) Kokkos::finalize();
}

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

std::string kokkos_configuration() {
  std::ostringstream text;
  Kokkos::print_configuration(text);
  return text.str();
}

int host_threads() {
  const Kokkos::DefaultHostExecutionSpace space;
  return space.concurrency();
}

void host_parallel(std::int64_t count,
                   const std::function<void(std::int64_t begin, std::int64_t end)>& body) {
  const Kokkos::DefaultHostExecutionSpace space;
  const int parts = host_threads();
  const std::int64_t share = (count + parts - 1) / parts;
  Kokkos::parallel_for("restride-bench::host_parallel",
                       Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(space, 0, parts),
                       [&](int part) {
                         const std::int64_t begin = part * share;
                         if (begin < count) body(begin, std::min(begin + share, count));
                       });
  space.fence();
}

void* device_stream() {
#ifdef KOKKOS_ENABLE_CUDA
  return Kokkos::Cuda().cuda_stream();
#else
  return nullptr;
#endif
}

}  // namespace restride::bench
