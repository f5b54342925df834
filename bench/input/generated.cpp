#include "input/generated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "input/fields.hpp"
#include "input/random.hpp"
#include "input/suites.hpp"
#include "input/values.hpp"

namespace restride::bench {
namespace {

using enum Dtype;

constexpr std::array<std::pair<Dtype, Dtype>, 7> common_pairs{
    {{u8, f16}, {u8, f32}, {i32, i64}, {i64, i32}, {c128, c64}, {c64, c128}, {f64, c128}}};

std::vector<Case> fields_named(std::string_view suffix) {
  std::vector<Case> cases = find_suite(Operation::copy, "fields").cases();
  for (Case& work : cases) work.name += suffix;
  return cases;
}

/// The copy between other types, resized to move about the same bytes.
Case retyped(Case work, Dtype from, Dtype to) {
  const double factor = 2.0 * size_of(work.dst().dtype) / (size_of(from) + size_of(to));
  work.layouts[0].dtype = to;
  work.layouts[1].dtype = from;
  return scaled(work, factor);
}

std::string pair_name(Dtype from, Dtype to) {
  return fmt::format("_{}_to_{}", to_string(from), to_string(to));
}

/// Integers get a whole factor. For floats, one that is no power of two makes the products round.
void set_factor(Layout& input, int tenths) {
  input.factor = input.dtype == u8 ? tenths : tenths / 10.0;
}

}  // namespace

std::vector<Case> scaled_fields() {
  std::vector<Case> cases = fields_named("_scaled");
  for (Case& work : cases) set_factor(work.layouts[1], 3);
  return cases;
}

std::vector<Case> conjugated_fields() {
  std::vector<Case> cases = fields_named("_conjugated");
  for (Case& work : cases) {
    const Dtype dtype = work.dst().dtype == f64 || work.dst().dtype == c128 ? c128 : c64;
    work = retyped(work, dtype, dtype);
    work.layouts[1].conjugate = true;
  }
  return cases;
}

std::vector<Case> axpby_fields() {
  std::vector<Case> cases = fields_named("_axpby");
  for (Case& work : cases) {
    work.operation = Operation::add;
    work.layouts = {work.dst(), work.dst(), work.src()};
    set_factor(work.layouts[1], 3);
    set_factor(work.layouts[2], -7);
  }
  return cases;
}

std::vector<Case> flipped_fields() {
  std::vector<Case> cases;
  for (const Case& work : fields_named("_flip")) {
    for (std::int64_t axis = 0; axis < std::ssize(work.shape); ++axis) {
      cases.push_back(work);
      cases.back().name += std::to_string(axis);
      cases.back().layouts[1].flip = {axis};
    }
  }
  return cases;
}

std::vector<Case> converted_fields() {
  std::vector<Case> cases;
  for (const auto& [from, to] : common_pairs) {
    for (const Case& work : fields_named(pair_name(from, to)))
      cases.push_back(retyped(work, from, to));
  }
  return cases;
}

std::vector<Case> other_type_pairs() {
  const Case matrix =
      case_from(Operation::copy, {{"dtype", "f32"}, {"shape", "8192x8192"}, {"src_order", "0 1"}});
  std::vector<Case> cases;
  for (const Dtype from : all_dtypes) {
    for (const Dtype to : all_dtypes) {
      const bool common =
          std::count(common_pairs.begin(), common_pairs.end(), std::pair(from, to)) > 0;
      if (from == to || common || (detail::is_complex(from) && !detail::is_complex(to))) continue;
      cases.push_back(retyped(matrix, from, to));
      cases.back().name = "pair" + pair_name(from, to);
    }
  }
  return cases;
}

std::vector<Case> qubit_permutations() {
  constexpr int qubits = 26;
  constexpr int count = 20;
  const Extents shape(qubits, 2);
  Layout dst{c64, Extents(qubits), shape, Extents(qubits)};
  std::iota(dst.order.rbegin(), dst.order.rend(), 0);
  Random random(qubits);
  std::vector<Case> cases;
  for (int i = 0; i < count; ++i) {
    Layout src = dst;
    src.order = random_order(random, qubits);
    cases.push_back({fmt::format("qubits_{:02}", i), Operation::copy, shape, {dst, src}});
  }
  return cases;
}

}  // namespace restride::bench
