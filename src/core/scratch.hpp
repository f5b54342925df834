#pragma once

#include <cstddef>

namespace restride::detail {

inline constexpr std::size_t thread_scratch_bytes = std::size_t{1024} << 10U;

/// Memory for the calling host thread's kernel, aligned to a page. It is allocated at the thread's
/// first call, since a stack may be too small for it.
std::byte* thread_scratch();

}  // namespace restride::detail
