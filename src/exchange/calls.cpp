#include "exchange/calls.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "core/text.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace restride::detail::exchange {

void check(int result) {
  if (result == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> words{};
  int length = 0;
  if (MPI_Error_string(result, words.data(), &length) != MPI_SUCCESS) length = 0;
  throw std::runtime_error(text(error_prefix, "MPI failed with code ", result, ": ",
                                std::string_view(words.data(), length)));
}

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  return MPI_Initialized(&started) == MPI_SUCCESS && MPI_Finalized(&ended) == MPI_SUCCESS &&
         started != 0 && ended == 0;
}

void require_mpi() {
  if (!mpi_is_running()) fail("an exchange must come after MPI_Init, and before MPI_Finalize");
}

bool have_ended(std::span<MPI_Request> requests) {
  int ended = 1;
  if (!requests.empty()) {
    check(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &ended,
                      MPI_STATUSES_IGNORE));
  }
  return ended != 0;
}

#ifdef OPEN_MPI
bool is_switched_on(const char* name) {
  // Open MPI 4 takes the tools' level of threading for its own.
  int level = 0;
  check(MPI_Query_thread(&level));
  if (MPI_T_init_thread(level, &level) != MPI_SUCCESS) return false;
  int index = 0;
  int count = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  std::int64_t value = 0;
  if (MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    if (count != 1 || MPI_T_cvar_read(handle, &value) != MPI_SUCCESS) value = 0;
    check(MPI_T_cvar_handle_free(&handle));
  }
  check(MPI_T_finalize());
  return value != 0;
}
#endif

bool mpi_takes_device_memory() {
#if defined(CRAY_MPICH_VERSION)
  const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return enabled != nullptr && std::string_view(enabled) == "1";
#elif defined(RESTRIDE_CUDA) && defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_MAJOR_VERSION < 5
  // Its query tells only how it was built.
  static const bool takes = MPIX_Query_cuda_support() != 0 && is_switched_on("opal_cuda_support");
  return takes;
#elif defined(RESTRIDE_CUDA) && (defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA))
  return MPIX_Query_cuda_support() != 0;
#elif defined(RESTRIDE_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM)
  return MPIX_Query_rocm_support() != 0;
#elif defined(RESTRIDE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  return MPIX_Query_hip_support() != 0;
#else
  return false;
#endif
}

}  // namespace restride::detail::exchange
