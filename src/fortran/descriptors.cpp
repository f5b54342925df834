// From Fortran's C descriptor to the C interface's.
#include <ISO_Fortran_binding.h>
#include <restride.h>

#include <algorithm>
#include <utility>

namespace {

int dtype_of(CFI_type_t type) {
  // Some of these macros are equal on some compilers, so they can't be a switch's cases.
  constexpr std::pair<CFI_type_t, int> known[] = {
      {CFI_type_float, RESTRIDE_F32},         {CFI_type_double, RESTRIDE_F64},
      {CFI_type_float_Complex, RESTRIDE_C64}, {CFI_type_double_Complex, RESTRIDE_C128},
      {CFI_type_int8_t, RESTRIDE_I8},         {CFI_type_signed_char, RESTRIDE_I8},
      {CFI_type_int16_t, RESTRIDE_I16},       {CFI_type_short, RESTRIDE_I16},
      {CFI_type_int32_t, RESTRIDE_I32},       {CFI_type_int, RESTRIDE_I32},
      {CFI_type_int64_t, RESTRIDE_I64},       {CFI_type_long_long, RESTRIDE_I64}};
  for (const auto& [code, dtype] : known) {
    if (code == type) return dtype;
  }
  return RESTRIDE_OPAQUE;
}

}  // namespace

/// Returns the descriptor's own code for the type, which tells opaque ones apart.
extern "C" int restride_describe_fortran(const CFI_cdesc_t* given, restride_array* array) {
  *array = {};
  array->data = given->base_addr;
  array->dtype = dtype_of(given->type);
  array->rank = static_cast<unsigned char>(given->rank);
  array->element_size = given->elem_len;
  array->stride_unit = 1;
  for (int k = 0; k < std::min(array->rank, RESTRIDE_MAX_RANK); ++k) {
    // gfortran gives a section such as (5:1) a negative extent. A last one of -1 may mean assumed
    // size.
    const CFI_index_t extent = given->dim[k].extent;
    array->extents[k] =
        extent == -1 && k + 1 == array->rank ? -1 : std::max<CFI_index_t>(extent, 0);
    array->strides[k] = given->dim[k].sm;
  }
  return given->type;
}
