#include "kokkos/runtime.hpp"

#include <unistd.h>
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <sstream>
#include <string_view>

#include "errors.hpp"

namespace restride::bench {

namespace {

/// Kokkos prints why it refuses a setting, and then aborts.
void on_abort(int /*signal*/) {
  constexpr std::string_view message =
      "restride-bench: Kokkos would not start; check the --kokkos- flags and the KOKKOS_ "
      "variables\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(exit_usage);
}

}  // namespace

KokkosRuntime::KokkosRuntime(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "restride-bench");
  std::vector<char*> argv(arguments.size() + 1);
  std::transform(arguments.begin(), arguments.end(), argv.begin(),
                 [](std::string& argument) { return argument.data(); });
  int argc = static_cast<int>(arguments.size());
#ifdef KOKKOS_ENABLE_SYCL
  // With its cache on disk, oneAPI 2025.3 crashes on the loop rival. Only compiling gains from it.
  unsetenv("SYCL_CACHE_PERSISTENT");
#endif
  const auto usual = std::signal(SIGABRT, on_abort);
  try {
    Kokkos::initialize(argc, argv.data());
  } catch (const std::exception& error) {
    throw UsageError(std::string("Kokkos would not start: ") + error.what());
  }
  std::signal(SIGABRT, usual);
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
  // For SYCL, Kokkos writes a part of it to std::cout, whatever stream it is given.
  const std::shared_ptr<std::streambuf> restore(
      std::cout.rdbuf(text.rdbuf()), [](std::streambuf* usual) { std::cout.rdbuf(usual); });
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
