// The plan of the family that moves records through lists.
//
// A team covers some words of some records. A thread keeps to one word, in a few records, so it
// works out its place in a record once and has all its loads in flight together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "core/listed.hpp"
#include "gpu/common/grid.hpp"
#include "gpu/common/radix.hpp"

namespace restride::detail {

struct Takes {
  enum class Variant {
    general,  ///< One record a thread, for any operation, rank and number of listed axes.
    brief,    ///< The same for a short copy, with the fewest arguments.
    ordered,  ///< Several, along one listed axis whose numbers fit 32 bits.
  };

  static constexpr std::int64_t max_record_words = 1 << 24;

  static constexpr int most_digits(Variant variant) {
    return variant == Variant::general ? 24 : variant == Variant::ordered ? 5 : 2;
  }

  /// Of the packed form, only the words that particles have are worth their time to compile.
  static constexpr bool has_ordered_kernel(Form form, int dst_word, int src_word) {
    const auto usual = [](int word) { return word == 4 || word == 8; };
    return form <= Form::plain || (form == Form::packed && usual(dst_word) && usual(src_word));
  }

  /// In the ordered variant. On an H100, a gather of 8-byte words gains a tenth from 8 over 4, and
  /// a scatter loses up to a fifth: its neighbours' parts of a sector then come too late.
  static constexpr int records_per_thread(Form form, int word, bool scatters) {
    const int bytes = scatters ? sector_bytes : 2 * sector_bytes;
    return std::clamp(bytes / word, 2, form == Form::bits ? 8 : word < pack_bytes ? 4 : 2);
  }

  /// A group is a chunk of the words of a block of records.
  struct Shape {
    std::int64_t first = 0;  ///< The launch's records.
    std::int64_t end = 0;
    int words = 1;    ///< Of a record.
    Divisor chunk;    ///< A team's words,
    Divisor abreast;  ///< and the records that it has at a time.
    Divisor chunks;
    Divisor blocks;
    bool records_fastest = false;  ///< Among a team's threads.
    /// If not 0, a list whose neighbours lie further apart has all blocks go through one chunk
    /// before the next, which the cache may then hold.
    std::int64_t far = 0;
  };

  Variant variant = Variant::general;
  Shape shape;
  Radix<std::int64_t, max_operands, 24> digits;
};

/// Calls `launch` for each of the launches that move this part of every record. Throws `Error`
/// before the first if an override can't be honoured.
void plan_takes(const Problem& record, const Records& records, const Request& request,
                const std::function<void(const Grid&, const Takes&)>& launch);

}  // namespace restride::detail
