// A user's program, written against release 0.1 (commit 3a22afc) with all that its manual
// documents. Every later release must compile and pass it: change the library, not this file.
#include <Kokkos_Core.hpp>

#include <array>
#include <complex>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <restride/restride.hpp>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;
using Device = Exec::memory_space;
using Host = Kokkos::HostSpace;
using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;
using restride::Access;
using restride::Dtype;
using restride::Kernel;
using restride::Memory;

template <class Layout, class Space = Device, class T = float>
using Matrix = Kokkos::View<T**, Layout, Space>;

constexpr int rows = 96;
constexpr int columns = 80;

int failures = 0;

void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::cerr << "failed at line " << line << '\n';
  ++failures;
}

/// Whether the call throws `restride::Error` with this in its message.
template <class Call>
bool refuses(const Call& call, const std::string& part = "") {
  try {
    call();
  } catch (const restride::Error& error) {
    return std::string(error.what()).find(part) != std::string::npos;
  }
  return false;
}

/// Starts as zeros.
template <class Layout, class Space = Device, class T = float>
Matrix<Layout, Space, T> blank(int height = rows, int width = columns) {
  return Matrix<Layout, Space, T>("matrix", height, width);
}

template <class Space = Device>
Matrix<Right, Space> numbered() {
  const auto host = blank<Right, Host>();
  for (int i = 0; i < rows * columns; ++i) host.data()[i] = static_cast<float>(i);
  return Kokkos::create_mirror_view_and_copy(Space(), host);
}

/// Whether a matrix holds `factor` times `numbered()`, or the transpose of that.
template <class View>
bool holds(const View& view, int factor = 1, bool transposed = false) {
  Kokkos::fence();
  const auto host = Kokkos::create_mirror_view_and_copy(Host(), view);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      if ((transposed ? host(j, i) : host(i, j)) != factor * (i * columns + j)) return false;
    }
  }
  return true;
}

/// A View of rank 0 on a host variable.
template <class T>
auto scalar(T& value) {
  return Kokkos::View<T, Host, Kokkos::MemoryUnmanaged>(&value);
}

template <class To, class From>
To copied(From from) {
  To to{};
  restride::copy(scalar(to), scalar(from));
  return to;
}

template <class T>
T sum(T a, T b) {
  T c{};
  restride::add(scalar(c), scalar(a), scalar(b));
  return c;
}

template <class T>
int bits(const T& value) {
  std::uint16_t word = 0;
  std::memcpy(&word, &value, sizeof(word));
  return word;
}

void operations() {
  const Exec exec;
  const Matrix<Right, Device, const float> a = numbered();
  auto c = blank<Left>();
  restride::copy(exec, c, a);
  expect(holds(c));
  restride::add(exec, c, c, a);
  expect(holds(c, 2));
  restride::add(c, a, c);
  expect(holds(c, 3));
  restride::copy(c, a);
  restride::copy(c, c);
  expect(holds(c));

  c = blank<Left>(columns, rows);
  restride::permute(exec, c, a, {1, 0});
  expect(holds(c, 1, true));
  c = blank<Left>(columns, rows);
  restride::permute(c, a, std::vector<int>{1, 0});
  expect(holds(c, 1, true));
  restride::copy(exec, blank<Left>(0, 3), blank<Right>(0, 3));
}

void operands() {
  const auto src = numbered<Host>();
  const auto grid = blank<Left, Host>(rows + 2, columns + 2);
  const auto interior = Kokkos::subview(grid, std::pair(1, rows + 1), std::pair(1, columns + 1));
  restride::copy(interior, src);
  expect(interior(2, 3) == src(2, 3) && grid(0, 4) == 0 && grid(rows + 1, 4) == 0);
  restride::copy(Kokkos::subview(grid, 0, Kokkos::ALL), Kokkos::subview(grid, rows, Kokkos::ALL));
  expect(grid(0, 4) == src(rows - 1, 3));

  const Matrix<Kokkos::LayoutStride, Host> broadcast(src.data(),
                                                     Kokkos::LayoutStride(rows, 0, columns, 1));
  restride::copy(interior, broadcast);
  expect(interior(7, 5) == 5);

  const Matrix<Left, Host> padded(Kokkos::view_alloc("padded", Kokkos::AllowPadding), rows,
                                  columns);
  restride::copy(padded, src);
  expect(holds(padded));

  const Kokkos::View<float********, Right, Host> deep(src.data(), 2, 2, 2, 2, 2, 2, 2, 2);
  const Kokkos::View<float********, Left, Host> turned("turned", 2, 2, 2, 2, 2, 2, 2, 2);
  restride::copy(turned, deep);
  expect(turned(1, 0, 0, 0, 0, 0, 1, 1) == 131);
}

void element_types() {
  using restride::bhalf_t;
  using restride::dtype_of;
  using restride::half_t;
  using Record = std::array<char, 3>;
  static_assert(sizeof(half_t) == 2 && sizeof(bhalf_t) == 2);
  static_assert(
      dtype_of<half_t> == Dtype::f16 && dtype_of<bhalf_t> == Dtype::bf16 &&
      dtype_of<float> == Dtype::f32 && dtype_of<const double> == Dtype::f64 &&
      dtype_of<std::uint8_t> == Dtype::u8 && dtype_of<std::int32_t> == Dtype::i32 &&
      dtype_of<std::int64_t> == Dtype::i64 && dtype_of<std::complex<float>> == Dtype::c64 &&
      dtype_of<Kokkos::complex<double>> == Dtype::c128 && dtype_of<Record> == Dtype::opaque);
  static_assert(restride::size_of(Dtype::c128) == 16);

  expect(copied<Record>(Record{'a', 'b', 'c'}) == Record{'a', 'b', 'c'});
  expect(copied<float>(0.1) == 0.1F);
  expect(bits(copied<half_t>(1 + 0x1p-11)) == 0x3C00);
  expect(bits(copied<half_t>(1 + 0x1p-11 + 0x1p-40)) == 0x3C01);
  expect(bits(copied<bhalf_t>(3.140625F)) == 0x4049);
  expect(copied<double>(sum(copied<half_t>(1.5), copied<half_t>(2.0))) == 3.5);
  expect(copied<double>(sum(copied<bhalf_t>(1.5), copied<bhalf_t>(2.0))) == 3.5);
  expect(sum(0.25, 0.5) == 0.75);
  expect(sum<std::int32_t>(INT32_MAX, 1) == INT32_MIN);
  expect(sum<std::int64_t>(INT64_MAX, 1) == INT64_MIN);
  expect(sum<std::uint32_t>(UINT32_MAX, 2) == 1 && sum<std::uint64_t>(UINT64_MAX, 2) == 1);
  expect(sum<std::complex<float>>({1, 2}, {3, 4}) == std::complex<float>(4, 6));
  expect(sum<Kokkos::complex<double>>({1, 2}, {3, 4}) == Kokkos::complex<double>(4, 6));
}

void arrays() {
  const auto src = numbered<Host>();
  const std::int64_t extents[] = {columns, rows};
  const std::int64_t strides[] = {1, columns};
  const restride::Array matrix =
      restride::make_array(src.data(), Dtype::f32, Memory::host, extents, strides);
  const auto dst = blank<Right, Host>(columns, rows);
  restride::copy(HostExec(), dst, matrix);
  expect(holds(dst, 1, true));
  restride::add(restride::describe(dst), matrix, matrix);
  expect(holds(dst, 2, true));

  const restride::Array array = restride::describe(Matrix<Right, Host, const float>(src));
  expect(array.data == src.data() && array.dtype == Dtype::f32 && array.element_size == 4 &&
         array.memory == Memory::host && array.read_only && array.rank == 2 &&
         array.extents[0] == rows && array.strides[0] == columns);
  expect(refuses([&] { restride::permute(array, dst, {1, 0}); }));
  expect(to_string(Dtype::bf16) == "bf16" && to_string(Memory::pinned) == "pinned" &&
         to_string(Memory::device) == "device" && to_string(Memory::managed) == "managed");
  static_assert(restride::max_rank >= 8);
}

void options() {
  const Exec exec;
  const auto src = numbered();
  for (const Kernel kernel : {Kernel::contiguous, Kernel::rows, Kernel::tiled, Kernel::indexed}) {
    const auto dst = blank<Right>();
    const auto across = blank<Left>();
    const auto target =
        kernel == Kernel::tiled ? restride::describe(across) : restride::describe(dst);
    restride::copy(exec, target, src, {.kernel = kernel});
    expect(kernel == Kernel::tiled ? holds(across) : holds(dst));
    expect(restride::plan_copy(exec, target, src, {.kernel = kernel}).kernel() == kernel);
  }
  for (const Access access : {Access::automatic, Access::packed, Access::gather}) {
    const auto dst = blank<Left>();
    restride::add(exec, dst, src, src, {.access = access});
    expect(holds(dst, 2));
  }
  const auto dst = blank<Left>();
  restride::copy(exec, dst, src, {.tile = {64, 32}, .team_size = 128});
  expect(holds(dst));

  const restride::Options all{.kernel = Kernel::tiled,
                              .access = Access::packed,
                              .tile = {.src = 16, .dst = 32},
                              .teams = 3,
                              .team_size = 64,
                              .workspace = nullptr};
  const restride::Plan plan = restride::plan_copy(exec, dst, src, all);
  expect(plan.tile().src == 16 && plan.tile().dst == 32);
  expect(plan.teams() == 3 && plan.team_size() == 64);

  const auto host = blank<Left, Host>();
  const auto host_src = numbered<Host>();
  restride::copy(host, host_src, {.kernel = Kernel::blocked});
  expect(holds(host));
  expect(restride::plan_copy(HostExec(), host, host_src, {.kernel = Kernel::automatic}).kernel() ==
         Kernel::blocked);
  expect(to_string(Kernel::rows) == "rows" && to_string(Access::gather) == "gather");
}

void plans() {
  const Exec exec;
  const auto src = numbered();
  auto dst = blank<Left>();
  auto plan = restride::plan_copy(exec, dst, src);
  expect(!plan.candidates().empty());
  for (const restride::Plan& candidate : plan.candidates()) {
    dst = blank<Left>();
    restride::execute(exec, candidate, dst, src);
    expect(holds(dst));
  }
  dst = blank<Left>();
  plan = restride::tune(exec, plan, dst, src);
  expect(holds(dst));
  std::ostringstream line;
  line << plan;
  expect(!line.str().empty() && line.str() == to_string(plan));
  expect(refuses([&] { restride::execute(exec, plan, blank<Right>(), src); }));

  plan = restride::plan_add(exec, dst, src, src, {.access = Access::gather});
  expect(plan.kernel() == Kernel::indexed);
  restride::execute(exec, plan, dst, src, src);
  expect(holds(dst, 2));
  dst = blank<Left>();
  plan = restride::tune(exec, plan, dst, src, src);
  expect(holds(dst, 2));
  expect(refuses(
      [&] { restride::tune(exec, restride::plan_add(exec, dst, dst, src), dst, dst, src); }));

  dst = blank<Left>(columns, rows);
  restride::execute(exec, restride::plan_permute(exec, dst, src, {1, 0}), dst, src);
  expect(holds(dst, 1, true));
}

void errors() {
  static_assert(std::is_base_of_v<std::invalid_argument, restride::Error>);
  const auto dst = numbered();
  const auto src = blank<Left>();
  expect(refuses([&] { restride::copy(dst, blank<Left>(rows, 77)); }, "77"));
  expect(refuses([&] { restride::permute(dst, src, {1, 1}); }));
  expect(refuses([&] { restride::copy(dst, Matrix<Left>(dst.data(), rows, columns)); }));
  expect(refuses([&] { restride::copy(dst, src, {.kernel = Kernel::contiguous}); }));
  restride::Array null = restride::describe(src);
  null.data = nullptr;
  expect(refuses([&] { restride::copy(dst, null); }));
  expect(holds(dst));
}

void host_and_device() {
  const Exec exec;
  const auto host = numbered<Host>();
  const auto device = blank<Left, Device, double>();
  restride::copy(device, host);
  expect(holds(device));

  const restride::Workspace usual;
  restride::Workspace small(16 * 1024 + 1);
  static_assert(restride::Workspace::default_bytes == 64 << 20);
  expect(usual.bytes() <= restride::Workspace::default_bytes && small.bytes() <= 16 * 1024);
  expect(refuses([] { const restride::Workspace none(restride::Workspace::min_bytes - 1); }));
  const auto back = blank<Right, Host>();
  restride::copy(exec, back, device, {.workspace = &small});
  expect(holds(back));

  const restride::Mirror<Left, Exec, Matrix<Right, Host>> there =
      restride::mirror<Left, Exec>(exec, host);
  expect(holds(there));
  expect(holds(restride::mirror<Right, Host>(there)));
  const auto same = restride::mirror<Right, Host>(Matrix<Right, Host, const float>(host));
  static_assert(std::is_const_v<decltype(same)::value_type>);
  expect(same.data() == host.data());
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  static_assert(RESTRIDE_VERSION_MAJOR > 0 || RESTRIDE_VERSION_MINOR >= 1);
  expect(restride::version.starts_with(std::to_string(RESTRIDE_VERSION_MAJOR) + "."));
  for (const auto part :
       {operations, operands, element_types, arrays, options, plans, errors, host_and_device}) {
    part();
  }
  return failures == 0 ? 0 : 1;
}
