// The operations as types, for which kernels are compiled.
//
// Each has the words `Src` and `Dst`, and `resolve(use)`, which calls `use` with the function from
// the inputs' words to the destination's. Those of the packed form are compiled once for each size
// of word and pick their types at run time, so types don't multiply the kernels.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ops/arithmetic.hpp"

namespace restride::detail {

template <Form Kind, int Inputs, int DstBytes, int SrcBytes = DstBytes>
struct OnWords {
  static constexpr Form form = Kind;
  static constexpr int inputs = Inputs;
  using Dst = Word<DstBytes>;
  using Src = Word<SrcBytes>;
};

template <int Bytes>
struct Copy : OnWords<Form::bits, 1, Bytes> {
  template <class Use>
  RESTRIDE_FUNCTION void resolve(const Use& use) const {
    use([](Word<Bytes> a, Word<Bytes> /*b*/) { return a; });
  }
  static RESTRIDE_FUNCTION Pack pack(const Pack& a, const Pack& /*b*/) { return a; }
};

template <int Bytes>
struct Fill : OnWords<Form::plain, 0, Bytes> {
  Pack value;

  template <class Use>
  RESTRIDE_FUNCTION void resolve(const Use& use) const {
    use([&](Word<Bytes> /*a*/, Word<Bytes> /*b*/) { return get<Word<Bytes>>(value, 0); });
  }
  [[nodiscard]] RESTRIDE_FUNCTION Pack pack(const Pack& /*a*/, const Pack& /*b*/) const {
    return value;
  }
};

template <Dtype Type>
struct Add : OnWords<Form::plain, 2, bytes_of<Type>> {
  template <class Use>
  RESTRIDE_FUNCTION void resolve(const Use& use) const {
    use([](WordOf<Type> a, WordOf<Type> b) { return sum(a, b); });
  }

  static RESTRIDE_FUNCTION Pack pack(const Pack& a, const Pack& b) {
    using W = WordOf<Type>;
    Pack result;
    RESTRIDE_UNROLL
    for (int k = 0; k < static_cast<int>(pack_bytes / (sizeof(W) < 4 ? 4 : sizeof(W))); ++k) {
      if constexpr (sizeof(W) < 4) {
        result.at[k] = in_one_register(a.at[k], b.at[k]);
      } else {
        set(result, k, sum(get<W>(a, k), get<W>(b, k)));
      }
    }
    return result;
  }

 private:
  static RESTRIDE_FUNCTION WordOf<Type> sum(WordOf<Type> a, WordOf<Type> b) {
    return combined<Verb::add, Type>(a, b);
  }

  static RESTRIDE_FUNCTION std::uint32_t in_one_register(std::uint32_t a, std::uint32_t b) {
    if constexpr (!Traits<Type>::floating) {
      // The top bit of each integer is added without a carry.
      constexpr std::uint32_t tops = bytes_of<Type> == 1 ? 0x80808080U : 0x80008000U;
      return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops);
#ifdef __CUDA_ARCH__
    } else if constexpr (Type == Dtype::f16 || __CUDA_ARCH__ >= 800) {
      using Pair = std::conditional_t<Type == Dtype::f16, __half2, __nv_bfloat162>;
      return bits_as<std::uint32_t>(__hadd2(bits_as<Pair>(a), bits_as<Pair>(b)));
#endif
    } else {
      return sum(a & 0xffffU, b & 0xffffU) | std::uint32_t{sum(a >> 16, b >> 16)} << 16;
    }
  }
};

template <Dtype To, Dtype From>
inline constexpr Dtype scaled_in = floating_type_for({To, From}, is_complex(From));

/// A conversion. To or from a floating-point type it may have a factor, which is real if the input
/// is. Within one integer type it is a product with a whole factor.
template <int DstBytes, int SrcBytes>
struct Convert : OnWords<Form::packed, 1, DstBytes, SrcBytes> {
  Dtype to;
  Dtype from;
  bool scaled;
  Factor factor;

  template <class Use>
  RESTRIDE_FUNCTION void resolve(const Use& use) const {
    with_type<DstBytes>(to, [&](auto dst) {
      using To = decltype(dst);
      with_type<SrcBytes>(
          from, [&](auto src) { this->template between<To::type, decltype(src)::type>(use); });
    });
  }

 private:
  template <Dtype To, Dtype From, class Use>
  RESTRIDE_FUNCTION void between([[maybe_unused]] const Use& use) const {
    using W = Word<SrcBytes>;
    if constexpr (converts<To, From> && (Traits<To>::floating || Traits<From>::floating)) {
      if (scaled) {
        return use([&](W a, W /*b*/) {
          constexpr Dtype work = scaled_in<To, From>;
          return convert<To, work>(factor.template times<work>(convert<work, From>(a)));
        });
      }
    }
    if constexpr (converts<To, From> && To != From) {
      use([](W a, W /*b*/) { return convert<To, From>(a); });
    } else if constexpr (To == From && Traits<To>::integer) {
      use([&](W a, W /*b*/) { return static_cast<W>(factor.times<Dtype::i64>(a)); });
    }
  }
};

/// A verb after `add`, in one type. With a type for each verb there would be three times the
/// kernels.
template <int Bytes>
struct Combine : OnWords<Form::packed, 2, Bytes> {
  Verb verb;
  Dtype type;

  template <class Use>
  RESTRIDE_FUNCTION void resolve(const Use& use) const {
    with_type<Bytes>(type, [&](auto traits) {
      using Its = decltype(traits);
      with_verb_from<verb_after<Verb::add>>(verb, [&](auto row) {
        using Does = decltype(row);
        use([](Word<Bytes> a, Word<Bytes> b) { return combined<Does::verb, Its::type>(a, b); });
      });
    });
  }
};

/// A verb with factors, in one type; they are whole if that is an integer type. An add is so common
/// that it has kernels to itself.
template <int Bytes, bool Adds>
struct CombineScaled : OnWords<Form::packed, 2, Bytes> {
  Verb verb;
  Dtype type;
  Factor first;
  Factor second;

  template <class Use>
  RESTRIDE_FUNCTION void resolve(const Use& use) const {
    with_type<Bytes>(type, [&](auto traits) {
      using Its = decltype(traits);
      if constexpr (Adds) {
        this->template in<Verb::add, Its::type>(use);
      } else {
        with_verb_from<verb_after<Verb::add>>(
            verb, [&](auto row) { this->template in<decltype(row)::verb, Its::type>(use); });
      }
    });
  }

 private:
  template <Verb V, Dtype Type, class Use>
  RESTRIDE_FUNCTION void in([[maybe_unused]] const Use& use) const {
    if constexpr (Type != Dtype::boolean) {
      use([&](Word<Bytes> a, Word<Bytes> b) {
        constexpr Dtype work = Traits<Type>::floating ? scaled_in<Type, Type>
                               : Type == Dtype::u64   ? Type
                                                      : Dtype::i64;
        return convert<Type, work>(
            combined<V, work>(first, convert<work, Type>(a), second, convert<work, Type>(b)));
      });
    }
  }
};

/// Any operation, step by step: load, convert, compute, convert, store.
class General {
 public:
  static constexpr Form form = Form::general;

  General(const Problem& problem, const Scalars& scalars)
      : scalars_(scalars),
        verb_(problem.operation.verb),
        work_(problem.operation.work),
        inputs_(problem.operation.inputs),
        scaled_(problem.operation.scaled) {
    for (int k = 0; k < max_operands; ++k)
      sides_[k] = {problem.operation.types[k], problem.word(k)};
  }

  RESTRIDE_FUNCTION void move(std::byte* dst, const std::byte* a, const std::byte* b) const {
    Pack x = inputs_ > 0 ? load_word(a, sides_[src_operand].bytes) : Pack{};
    Pack y = inputs_ > 1 ? load_word(b, sides_[addend_operand].bytes) : Pack{};
    if (inputs_ > 0) x = convert(work_, sides_[src_operand].type, x);
    if (inputs_ > 1) y = convert(work_, sides_[addend_operand].type, y);
    with_any_type(work_, [&](auto work) {
      using W = WordOf<decltype(work)::type>;
      with_arithmetic<decltype(work)::type>(verb_, scaled_, scalars_, [&](const auto& compute) {
        set(x, 0, compute(get<W>(x, 0), get<W>(y, 0)));
      });
    });
    store_word(dst, sides_[dst_operand].bytes, convert(sides_[dst_operand].type, work_, x));
  }

 private:
  Scalars scalars_;
  Verb verb_;
  Dtype work_;
  int inputs_;
  bool scaled_;
  struct {
    Dtype type;
    int bytes;
  } sides_[max_operands] = {};
};

}  // namespace restride::detail
