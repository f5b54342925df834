// Times two ways of making a call against each other, hot and back to back.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace restride::bench {

/// Makes a call so many times, and waits for them all.
using Repeat = std::function<void(int)>;

struct Heat {
  std::string name;
  Repeat rival;
  Repeat ours;
  /// Whether the two leave the same values. Empty if they are not meant to.
  std::function<bool()> agree = {};
};

using Judge = std::function<void(const Heat&)>;

/// Each kind of `deep_copy` on a cube of this side, in each memory.
void deep_copy_heats(int side, const Judge& judge);

/// Each other verb beside `add`, on square matrices of about so many bytes.
void verb_heats(double bytes, const Judge& judge);

/// With Kokkos running.
void with_kokkos(int& argc, char** argv, const std::function<void()>& work);

}  // namespace restride::bench
