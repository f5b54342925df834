#include "ops/operations.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/strides.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

bool has_factor(const Array& array) { return array.has_factor || array.factor != 1.0; }
bool has_complex_factor(const Array& array) { return array.factor.imag() != 0; }

/// Whether converting one to the other would keep the bits. Opaque elements have only those.
bool same_bits(const Array& a, const Array& b) {
  return a.element_size == b.element_size &&
         (a.dtype == b.dtype || a.dtype == Dtype::opaque || b.dtype == Dtype::opaque ||
          (is_integer(a.dtype) && is_integer(b.dtype)));
}

void check_converts(const Array& dst, const char* dst_name, const Array& src, const char* name) {
  if (dst.dtype == Dtype::opaque || src.dtype == Dtype::opaque) {
    fail_on_types("only numbers can be converted, scaled or computed with: ", dst_name, " is ",
                  to_string(dst.dtype), " of ", dst.element_size, " bytes and ", name, " is ",
                  to_string(src.dtype), " of ", src.element_size);
  }
  if (!is_complex(dst.dtype) && (is_complex(src.dtype) || has_complex_factor(src))) {
    fail_on_types("a complex number does not convert to a real one: ", dst_name, " is ",
                  to_string(dst.dtype), " and ", name, " is ", to_string(src.dtype),
                  src.factor != 1.0 ? text(" times ", src.factor) : "");
  }
}

bool is_aligned(const Array& array, std::size_t word) {
  auto bits = reinterpret_cast<std::uintptr_t>(array.data);
  for (int k = 0; k < array.rank && stride_unit(array) % word != 0; ++k) {
    bits |= static_cast<std::uintptr_t>(array.strides[k]) * array.stride_unit *
            (array.extents[k] > 1 ? 1 : 0);
  }
  return bits % word == 0;
}

/// The arrays of an operation. With one input, `b` is `a`.
struct Terms {
  const Array& dst;
  const Array& a;
  const Array& b;

  template <class Test>
  [[nodiscard]] bool any_input(const Test& test) const {
    return test(a) || test(b);
  }
  template <class Test>
  [[nodiscard]] bool all(const Test& test) const {
    return test(dst) && test(a) && test(b);
  }
};

/// docs/api.md states these rules.
Dtype work_type(Verb verb, const Terms& terms, bool factors) {
  const Dtype a = terms.a.dtype;
  const Dtype b = terms.b.dtype;
  const bool wraps = traits_of(verb).wraps;
  const bool whole = terms.all([](const Array& x) { return !is_floating(x.dtype) && is_whole(x); });
  if (!factors) return whole && wraps && promoted(a, b) == Dtype::f64 ? Dtype::i64 : promoted(a, b);
  if (!whole) {
    return floating_type_for({terms.dst.dtype, a, b},
                             is_complex(a) || is_complex(b) || terms.any_input(has_complex_factor));
  }
  for (const Array* input : {&terms.a, &terms.b}) {
    if (std::abs(input->factor) < exact_integers) continue;
    fail("the factor ", input->factor.real(),
         " is too large to scale integers exactly; the limit is 2^53");
  }
  if (wraps || (a != Dtype::u64 && b != Dtype::u64)) return Dtype::i64;
  const auto has_sign = [](const Array& x) { return is_signed(x.dtype) || x.factor.real() < 0; };
  return terms.any_input(has_sign) ? Dtype::f64 : Dtype::u64;
}

Operation fill_of(const Array& dst) {
  if (!std::has_single_bit(dst.element_size) || dst.element_size > pack_bytes) {
    fail_on_types("fill takes elements of 1, 2, 4, 8 or 16 bytes, not ", dst.element_size);
  }
  const Dtype word = wrapping_type(dst.element_size);
  return {
      Verb::fill, is_aligned(dst, dst.element_size) ? Form::plain : Form::general, 0, {word}, word};
}

/// The simplest form that has the operation's result, on aligned words.
void narrow_down(Operation& operation, const Terms& terms) {
  const Dtype dst = terms.dst.dtype;
  const bool in_integers = is_integer(dst) && is_integer(operation.work);
  if (operation.inputs == 1) {
    const Dtype src = operation.types[src_operand];
    const bool rounds =
        (is_floating(dst) || is_floating(src)) && is_complex(operation.work) == is_complex(src);
    if (!operation.scaled || rounds || (in_integers && src == dst)) operation.form = Form::packed;
    return;
  }
  const bool one_type = terms.all([&](const Array& x) {
    return traits_of(operation.verb).wraps ? same_bits(terms.dst, x) : x.dtype == dst;
  });
  if (!one_type) return;
  if (operation.verb != Verb::add || operation.scaled) {
    if (is_floating(dst) || in_integers || !operation.scaled) operation.form = Form::packed;
  } else if (dst != Dtype::boolean) {
    operation.form = Form::plain;
    if (in_integers) operation.types.fill(operation.work = wrapping_type(size_of(dst)));
  }
}

/// Leaves out the inputs whose factor is 0.
void leave_out_zeros(Operation& operation, const Call& call) {
  const auto is_zero = [&](int k) { return call.arrays[k].factor == 0.0; };
  const int last = operation.inputs;
  if (is_zero(src_operand) && is_zero(last)) {
    operation = fill_of(call.dst());
  } else if (is_zero(src_operand) || is_zero(last)) {
    const int read = is_zero(last) ? src_operand : last;
    operation.operand = {dst_operand, read, read};
    if (!traits_of(operation.verb).linear) return;
    operation.verb = Verb::copy;
    operation.inputs = 1;
    operation.scaled = is_scaled(call.arrays[read]);
  }
}

}  // namespace

Operation operation_of(const Call& call) {
  const Array& dst = call.dst();
  const Array& src = call.arrays[src_operand];
  const int inputs = traits_of(call.verb).inputs;
  if (inputs == 0) {
    if (!same_bits(dst, src)) check_converts(dst, "dst", src, "the value");
    return fill_of(dst);
  }
  const Terms given{dst, src, call.arrays[inputs]};
  const bool scaled = given.any_input(is_scaled);
  if (inputs == 1 && !scaled && same_bits(dst, src)) return {};
  for (int k = src_operand; k <= inputs; ++k) {
    check_converts(dst, name_of(call, dst_operand), call.arrays[k], name_of(call, k));
  }
  // A lone input times 1 is that input in any working type.
  const bool factors = inputs == 1 ? src.factor != 1.0 : given.any_input(has_factor);
  Operation operation{call.verb, Form::general, inputs, {}, work_type(call.verb, given, factors),
                      scaled};
  leave_out_zeros(operation, call);
  if (operation.inputs == 0) return operation;

  const Terms read{dst, array_of(call, operation, src_operand),
                   array_of(call, operation, operation.inputs)};
  // An input that is left out still has its say in the working type. The packed forms can't heed
  // it.
  const bool usual = part_of(operation.work) == part_of(work_type(call.verb, read, factors));
  if (usual && operation.inputs == 1 && !operation.scaled && same_bits(dst, read.a))
    return {.operand = operation.operand};
  if (operation.inputs == 1 && !is_complex(read.a.dtype) && !has_complex_factor(read.a))
    operation.work = part_of(operation.work);
  const bool parts_alike = traits_of(call.verb).linear && read.all([](const Array& x) {
    return is_complex(x.dtype) && !has_complex_factor(x) && !x.conjugate;
  });
  if (parts_alike) operation.work = part_of(operation.work);
  bool aligned = true;
  for (int k = 0; k <= operation.inputs; ++k) {
    const Array& array = array_of(call, operation, k);
    operation.types[k] = parts_alike ? part_of(array.dtype) : array.dtype;
    aligned = aligned && is_aligned(array, size_of(operation.types[k]));
  }
  // Without arithmetic, a conversion is made from the working type.
  if (!computes(operation) && operation.work == operation.types[dst_operand])
    operation.work = operation.types[src_operand];
  if (aligned && usual) narrow_down(operation, read);
  return operation;
}

Scalars scalars_of(const Call& call, const Operation& operation) {
  Scalars scalars;
  if (operation.scaled) {
    const bool both = operation.inputs == 2;
    scalars.a = Factor(both ? call.arrays[src_operand] : array_of(call, operation, src_operand));
    if (both) scalars.b = Factor(call.arrays[addend_operand]);
  } else if (call.verb == Verb::fill) {
    const Array& dst = call.dst();
    const Array& value = call.arrays[src_operand];
    with_word_size(static_cast<int>(value.element_size),
                   [&](auto bytes) { std::memcpy(&scalars.value, value.data, bytes()); });
    if (!same_bits(dst, value)) scalars.value = convert(dst.dtype, value.dtype, scalars.value);
    with_word_size(static_cast<int>(dst.element_size), [&](auto bytes) {
      const auto word = get<Word<bytes()>>(scalars.value, 0);
      for (int k = 0; k < pack_bytes / bytes(); ++k) set(scalars.value, k, word);
    });
  }
  return scalars;
}

std::string to_string(const Operation& operation, int dst_word) {
  const auto& [dst, src, addend] = operation.types;
  const char* verb = traits_of(operation.verb).name;
  if (operation.form == Form::bits) return text(dst_word, "-byte words");
  if (operation.inputs == 0) return text(verb, " ", dst_word, "-byte words");
  const bool two = operation.inputs == 2;
  const bool one_type = src == dst && (!two || addend == dst);
  return text(two ? text(verb, " ") : "", operation.scaled ? "scaled " : "", to_string(src),
              two && !one_type ? text(" and ", to_string(addend)) : "",
              one_type ? "" : text(" to ", to_string(dst)));
}

}  // namespace restride::detail
