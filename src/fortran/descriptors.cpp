// The Fortran module's calls, from C descriptors.
#include "fortran/descriptors.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include <restride/detail/adapt.hpp>

#include "c/calls.hpp"
#include "core/text.hpp"
#include "ops/verbs.hpp"

namespace restride::fortran {
namespace {

using detail::fail;
using detail::Verb;

// As the module numbers them.
static_assert(Verb{0} == Verb::copy && Verb{1} == Verb::fill && Verb{2} == Verb::add &&
              Verb{3} == Verb::multiply && Verb{4} == Verb::minimum && Verb{5} == Verb::maximum);

/// Whether an array of the thread's last call held characters.
thread_local bool had_characters = false;

Dtype dtype_of(CFI_type_t type) {
  // Some of these macros are equal on some compilers, so they can't be a switch's cases.
  static constexpr std::pair<CFI_type_t, Dtype> known[] = {
      {CFI_type_double, Dtype::f64},          {CFI_type_float, Dtype::f32},
      {CFI_type_double_Complex, Dtype::c128}, {CFI_type_float_Complex, Dtype::c64},
      {CFI_type_int32_t, Dtype::i32},         {CFI_type_int, Dtype::i32},
      {CFI_type_int64_t, Dtype::i64},         {CFI_type_long_long, Dtype::i64},
      {CFI_type_int8_t, Dtype::i8},           {CFI_type_signed_char, Dtype::i8},
      {CFI_type_int16_t, Dtype::i16},         {CFI_type_short, Dtype::i16}};
  for (const auto& [code, dtype] : known) {
    if (code == type) return dtype;
  }
  return Dtype::opaque;
}

bool is_character(CFI_type_t type) {
#ifdef CFI_type_mask
  return (type & CFI_type_mask) == CFI_type_Character;
#else
  return type == CFI_type_char;
#endif
}

int rank_of(Descriptor given) { return static_cast<unsigned char>(given->rank); }

/// Of a list, or a scalar for any `k`.
int integer_at(Descriptor given, std::size_t k) {
  const CFI_index_t offset = given->rank > 0 ? static_cast<CFI_index_t>(k) * given->dim[0].sm : 0;
  return *reinterpret_cast<const int*>(static_cast<const std::byte*>(given->base_addr) + offset);
}

/// A last extent of -1 stays, since it may mean assumed size.
void read(Array& array, Descriptor given) {
  // Every compiler's descriptor has its version in the same place.
  if (given->version != CFI_VERSION)
    fail("the library was built for another Fortran compiler than this program's");
  array.data = given->base_addr;
  array.dtype = dtype_of(given->type);
  array.element_size = given->elem_len;
  array.rank = rank_of(given);
  array.stride_unit = 1;
  for (int k = 0; k < std::min(array.rank, max_rank); ++k) {
    // gfortran gives a section such as (5:1) a negative extent.
    const CFI_index_t extent = given->dim[k].extent;
    array.extents[k] = extent == -1 && k + 1 == array.rank ? -1 : std::max<CFI_index_t>(extent, 0);
    array.strides[k] = given->dim[k].sm;
  }
}

/// `temporary` tells for each array whether the compiler made it for this call. `kept` says that
/// they are needed after it.
void read_all(std::span<Array> arrays, const Descriptor* given, const int* temporary,
              Descriptor memory, bool kept) {
  had_characters = std::any_of(given, given + arrays.size(),
                               [](Descriptor each) { return is_character(each->type); });
  bool empty = false;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    Array& array = arrays[k];
    read(array, given[k]);
    if (memory != nullptr) {
      if (memory->rank > 1 || (memory->rank == 1 && memory->dim[0].extent != std::ssize(arrays)))
        fail("memory must be one kind, or one for each array");
      array.memory = c::memory_from(integer_at(memory, k), "an array");
    }
    const bool none = std::ranges::count(std::span(array.extents).first(array.rank), 0) > 0;
    empty |= none;
    if (array.data == nullptr && !none) fail("array ", k + 1, " is not allocated");
    if (temporary[k] != 0 && !none && (kept || array.memory != Memory::host)) {
      fail("array ", k + 1, " is a temporary copy, as gfortran makes of a component such as p%x, ",
           kept
               ? "which a batch or an exchange can't keep; pass it through a pointer dummy argument"
               : "which is in plain host memory");
    }
  }
  for (Array& array : arrays) {
    if (array.rank == 0 || array.extents[array.rank - 1] != -1) continue;
    if (!empty)
      fail("an array has assumed size, or a last range such as n:n-2 that looks the same");
    array.extents[array.rank - 1] = 0;
  }
}

/// The library would copy an opaque element's bits into any type of its size.
void check_types(Descriptor dst, Descriptor src) {
  if (src->type != dst->type &&
      (dtype_of(src->type) == Dtype::opaque || dtype_of(dst->type) == Dtype::opaque)) {
    fail("the types differ, and only integer, real and complex numbers convert");
  }
}

void* handle_of(const std::intptr_t* stream) {
  return stream != nullptr ? reinterpret_cast<void*>(*stream) : nullptr;
}

restride_batch* made(restride_batch*& batch) {
  if (batch == nullptr) batch = c::new_batch({});
  return batch;
}

}  // namespace

Array permuted(const Array& src, Descriptor axes) {
  std::array<std::int64_t, max_rank> all{};
  const auto listed =
      std::span(all).first(std::clamp<CFI_index_t>(axes->dim[0].extent, 0, max_rank));
  for (std::size_t k = 0; k < listed.size(); ++k) listed[k] = integer_at(axes, k);
  for (int axis = 1; axis <= std::max<int>(src.rank, static_cast<int>(listed.size())); ++axis) {
    if (axis > src.rank || std::ranges::count(listed, axis) != 1)
      fail("axes ", detail::List{listed}, " are not a permutation of src's, which count from 1");
  }
  for (std::int64_t& axis : listed) --axis;
  return detail::permuted(src, listed);
}

std::vector<Array> kept_arrays(std::span<const Descriptor> given, const int* temporary,
                               Descriptor memory) {
  std::vector<Array> arrays(std::ranges::find(given, nullptr) - given.begin());
  if (arrays.size() + std::ranges::count(given, nullptr) != given.size())
    fail("array ", arrays.size() + 1, " is absent, but a later one is present");
  read_all(arrays, given.data(), temporary, memory, true);
  return arrays;
}

extern "C" {

/// Does a call, or lists it in the batch. A fill's value is `a`.
int restride_fortran_call(int verb, restride_batch** batch, Descriptor dst, Descriptor a,
                          Descriptor b, const int* temporary, const double* scale_a,
                          const double* scale_b, int conjugate, Descriptor axes, Descriptor memory,
                          const std::intptr_t* stream) {
  return c::guarded([&] {
    detail::Call call{Verb{verb}, traits_of(Verb{verb}).inputs + 1, {}};
    const std::array given{dst, a, b};
    read_all(std::span(call.arrays).first(call.count), given.data(), temporary, memory,
             batch != nullptr);
    Array& src = call.arrays[detail::src_operand];
    if (call.verb == Verb::fill) {
      had_characters |= is_character(a->type);
      read(src, a);
      if (src.rank != 0 || src.data == nullptr) fail("the value must be a scalar");
    }
    const std::array<const double*, detail::max_operands> factors{nullptr, scale_a, scale_b};
    for (int k = detail::src_operand; k < detail::max_operands && given[k] != nullptr; ++k) {
      Array& input = call.arrays[k];
      check_types(dst, given[k]);
      input.has_factor = factors[k] != nullptr;
      if (input.has_factor) input.factor = *factors[k];
    }
    src.conjugate = conjugate != 0;
    if (axes != nullptr) src = permuted(src, axes);
    batch != nullptr ? c::append(made(*batch), call) : c::submit_now(call, handle_of(stream));
  });
}

/// A copy in which one operand has a list along `dim`.
int restride_fortran_taken(int operand, Descriptor dst, Descriptor src, int dim, Descriptor list,
                           const int* temporary, Descriptor memory, const std::intptr_t* stream) {
  return c::guarded([&] {
    const std::array given{dst, src, list};
    std::array<Array, 3> arrays;
    read_all(arrays, given.data(), temporary, memory, false);
    check_types(dst, src);
    if (dim < 1 || dim > arrays[operand].rank)
      fail("dim is ", dim, ", but must be from 1 to ", arrays[operand].rank);
    c::submit_taken({Verb::copy, 2, {arrays[0], arrays[1]}}, operand, dim - 1, arrays[2], 1,
                    handle_of(stream));
  });
}

/// Makes the batch anew with these parameters, or runs it on these arguments.
int restride_fortran_batch(int creates, restride_batch** batch, Descriptor a1, Descriptor a2,
                           Descriptor a3, Descriptor a4, Descriptor a5, Descriptor a6,
                           Descriptor a7, Descriptor a8, Descriptor a9, Descriptor a10,
                           Descriptor a11, Descriptor a12, Descriptor a13, Descriptor a14,
                           Descriptor a15, Descriptor a16, const int* temporary, Descriptor memory,
                           const std::intptr_t* stream) {
  return c::guarded([&] {
    const std::array given{a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16};
    const std::vector<Array> arrays = kept_arrays(given, temporary, memory);
    if (creates == 0) return c::run_batch(made(*batch), arrays, handle_of(stream));
    restride_batch_free(std::exchange(*batch, c::new_batch(arrays)));
  });
}

/// Puts the last error's text in `errmsg`, whose length the module was told is `length`.
void restride_fortran_message(Descriptor errmsg, std::size_t length) {
  // gfortran 12 passes the length of an operand's characters in the place of that one.
  if (is_character(errmsg->type) && (had_characters || length > errmsg->elem_len))
    length = errmsg->elem_len;
  auto* const text = static_cast<char*>(errmsg->base_addr);
  if (text == nullptr) return;
  std::memset(text, ' ', length);
  std::string_view(restride_last_error()).copy(text, length);
}

void restride_fortran_print_error() { std::fprintf(stderr, "%s\n", restride_last_error()); }

/// Whether gfortran made this array for the call, as it does for a component such as p%x. It counts
/// such an array from 0, and every other from 1, but only its own descriptor shows that. `bind(c)`
/// would avoid the copy, and is worse: in gfortran 12 to 16 it moves an allocatable p by the offset
/// of x, and misplaces a section of a pointer to p%x.
int restride_fortran_is_temporary_([[maybe_unused]] const void* native) {
#ifdef CFI_type_mask
  struct Start {
    void* data;
    std::size_t offset, element_size;
    int version;
    signed char rank, type;
    short attribute;
    std::ptrdiff_t span, stride, lower_bound;
  };
  const auto* start = static_cast<const Start*>(native);
  return start->rank > 0 && start->lower_bound == 0 ? 1 : 0;
#else
  return 0;
#endif
}
}

}  // namespace restride::fortran
