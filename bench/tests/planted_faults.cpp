// Preloaded into restride-bench, this makes a sound machine faulty.
//
// PLANTED_FAULT is what the plain copy of a case does: flip, slow, hang, stop or die. With
// PLANTED_RANK, only that one of the forked ranks has it. PLANTED_ROOT is a folder whose files
// stand in for those of the control groups.
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace {

int forks = 0;
int rank = 0;

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string_view fault() {
  const char* planted = std::getenv("PLANTED_FAULT");
  const char* whose = std::getenv("PLANTED_RANK");
  return planted != nullptr && (whose == nullptr || std::atoi(whose) == rank) ? planted : "";
}

/// CUDA copies pages too, while it starts.
bool is_in_cuda(const void* code) {
  Dl_info where{};
  return dladdr(code, &where) != 0 && std::strstr(where.dli_fname, "/libcu") != nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

pid_t fork() noexcept {
  ++forks;
  const pid_t child = real(fork, "fork")();
  if (child == 0) rank = forks;
  return child;
}

void* memcpy(void* dst, const void* src, std::size_t bytes) noexcept {
  constexpr std::uintptr_t page = 4096;
  std::memmove(dst, src, bytes);
  const auto both = reinterpret_cast<std::uintptr_t>(dst) | reinterpret_cast<std::uintptr_t>(src);
  if (bytes < 256 || both % page != 0 || is_in_cuda(__builtin_return_address(0))) return dst;
  if (fault() == "flip") static_cast<unsigned char*>(dst)[100] ^= 4U;
  if (fault() == "slow") usleep(20'000);
  if (fault() == "stop") raise(SIGSTOP);
  if (fault() == "die") raise(SIGKILL);
  while (fault() == "hang") pause();
  return dst;
}

std::FILE* fopen64(const char* path, const char* mode) {
  const char* root = std::getenv("PLANTED_ROOT");
  const bool moved = root != nullptr && std::strstr(path, "/cgroup") != nullptr;
  return real(fopen64, "fopen64")(moved ? (root + std::string(path)).c_str() : path, mode);
}

// Newer C++ libraries open files through this one.
std::FILE* fopen(const char* path, const char* mode) { return fopen64(path, mode); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
