// The public enumerators as text.
#include <initializer_list>

#include <restride/array.hpp>
#include <restride/options.hpp>

namespace restride {
namespace {

template <class Enum>
std::string_view name_of(Enum value, std::initializer_list<std::string_view> names) {
  const auto index = static_cast<std::size_t>(value);
  return names.begin()[index < names.size() ? index : 0];
}

}  // namespace

std::string_view to_string(Dtype dtype) {
  return name_of(dtype, {"opaque", "u8", "f16", "bf16", "i32", "f32", "i64", "f64", "c64", "c128",
                         "bool", "i8", "i16", "u16", "u32", "u64"});
}

std::string_view to_string(Memory memory) {
  return name_of(memory, {"host", "pinned", "device", "managed"});
}

std::string_view to_string(Kernel kernel) {
  return name_of(kernel, {"automatic", "contiguous", "rows", "tiled", "indexed", "blocked"});
}

std::string_view to_string(Access access) {
  return name_of(access, {"automatic", "packed", "gather"});
}

}  // namespace restride
