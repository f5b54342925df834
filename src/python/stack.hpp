#pragma once

#include <functional>

namespace restride::python {

/// Does the work on the calling thread, whose own stack may be too small. It needs no interpreter
/// lock.
void with_enough_stack(const std::function<void()>& work);

}  // namespace restride::python
