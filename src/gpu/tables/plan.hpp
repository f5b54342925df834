// What a batch's kernels read from the device's memory, in place of their arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <typeindex>
#include <vector>

#include "core/request.hpp"
#include "core/tasks.hpp"
#include "gpu/common/radix.hpp"
#include "gpu/tiles/plan.hpp"
#include "ops/visit.hpp"

namespace restride::detail {

struct Table {
  const Task* tasks = nullptr;
  const Part* parts = nullptr;
  const std::byte* records = nullptr;  ///< The others follow them.
  std::int64_t bytes = 0;
  Shifts shifts = {};

  [[nodiscard]] RESTRIDE_FUNCTION Part part(int number) const {
    const Part listed = parts[number];
    return listed.shifted(shifts);
  }
  [[nodiscard]] RESTRIDE_FUNCTION const std::byte* record_of(const Part& part) const {
    return records + std::int64_t{part.shape} * pack_bytes;
  }
};

/// A copy in words of any size, so that boxes which are aligned differently share a launch.
struct AnyCopy {
  static constexpr Form form = Form::bits;
  int word;
};

/// The record of a shape that goes by chunks: ranges of its words, in the destination's order. The
/// digits that it doesn't use are not stored.
template <class Op>
struct alignas(pack_bytes) ChunkRecord {
  Op op;
  /// Unless the rows abreast are wider than this, it writes most of its sectors in part.
  int widest_with_gaps;
  Radix<int, max_operands, 30> digits;
};

template <class Op>
struct alignas(pack_bytes) TileRecord {
  Tiling plan;
  TiledOperands operands;  ///< But for their addresses.
  Op op;
};

/// The words that a thread of a chunk has in flight.
constexpr int words_in_flight(Form form, int input_bytes) {
  return form == Form::general ? 1 : input_bytes >= 8 ? 4 : 8;
}

/// Calls `visit` with the operation as a chunk's record holds it.
template <class Visit>
void visit_chunk_operation(const Problem& problem, const Scalars& scalars, const Visit& visit) {
  if (problem.moves_bits()) return visit(AnyCopy{problem.dst_word});
  if (problem.operation.form == Form::general) return visit(General(problem, scalars));
  visit_operation<Form::packed>(problem, scalars, [&]<class Op>(const Op& op) {
    if constexpr (Op::form != Form::bits) visit(op);
  });
}

struct Record {
  std::int64_t offset;
  std::type_index type;  ///< Of its operation.
  bool tiled;
  Grid grid;  ///< Its team and scratch.
  std::int64_t steps;
  std::int64_t grain;
};

/// Cuts a problem of any size into pieces that one record describes, appends the records to the
/// table, and visits them.
void plan_records(const Problem& problem, const Scalars& scalars, const Request& request,
                  bool may_tile, std::vector<std::byte>& table,
                  const std::function<void(const Problem&, const Record&)>& visit);

/// Returns where they start, which is on a pack.
std::size_t append_bytes(std::vector<std::byte>& table, std::span<const std::byte> bytes);

}  // namespace restride::detail
