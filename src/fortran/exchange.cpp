// The calls of the module restride_mpi.
#include <array>
#include <optional>
#include <utility>

#include "c/calls.hpp"
#include "exchange/foreign.hpp"
#include "fortran/descriptors.hpp"

namespace restride::fortran {
namespace {

namespace exchange = detail::exchange;
using detail::fail;

/// It is described call by call, and then created.
struct Handle {
  exchange::Description description;
  std::optional<exchange::Foreign> created;
};

Handle& uncreated(Handle*& handle) {
  if (handle == nullptr) handle = new Handle;
  if (handle->created) fail("the exchange has been created; free it to describe another");
  return *handle;
}

exchange::Foreign& created(Handle* handle) {
  if (handle == nullptr || !handle->created) fail("the exchange has not been created");
  return *handle->created;
}

}  // namespace

extern "C" {

/// A piece of that side, whose first index counts from 0, or of side -1 a parameter.
int restride_fortran_exchange_list(Handle** handle, int side, Descriptor given, int temporary,
                                   const std::int64_t* first, int rank, Descriptor axes,
                                   const int* field, const double* scale, int conjugate,
                                   Descriptor memory) {
  return c::guarded([&] {
    exchange::Description& description = uncreated(*handle).description;
    const auto list = [&] {
      Array array = kept_arrays({&given, 1}, &temporary, memory).at(0);
      if (side < 0) return void(description.options.parameters.emplace_back(array));
      if (axes != nullptr) array = permuted(array, axes);
      array.has_factor = scale != nullptr;
      if (array.has_factor) array.factor = *scale;
      array.conjugate = conjugate != 0;
      description.pieces.at(side).push_back(
          {array, std::span(first, rank), field != nullptr ? *field : 0});
    };
    if (!description.read(list)) fail(description.mistake);
  });
}

int restride_fortran_exchange_create(Handle** handle, Descriptor comm, const std::int64_t* period,
                                     int axes, const int* buffers, const int* owner) {
  return c::guarded([&] {
    Handle& own = uncreated(*handle);
    exchange::Description description = std::exchange(own.description, {});
    // The type of mpi_f08 holds nothing but the integer.
    if (comm->rank != 0 || comm->elem_len != sizeof(MPI_Fint))
      fail("comm must be an integer or a type(MPI_Comm)");
    description.options.period = std::span(period, axes);
    if (buffers != nullptr) description.options.buffers = Buffers{*buffers};
    if (owner != nullptr) description.options.owner = Owner{*owner};
    c::start();
    own.created.emplace(exchange::communicator_of(*static_cast<const MPI_Fint*>(comm->base_addr)),
                        std::move(description));
  });
}

int restride_fortran_exchange_start(Handle* handle, int finishes, const int* direction,
                                    Descriptor a1, Descriptor a2, Descriptor a3, Descriptor a4,
                                    Descriptor a5, Descriptor a6, Descriptor a7, Descriptor a8,
                                    const int* temporary, Descriptor memory) {
  return c::guarded([&] {
    const exchange::Given given([&] {
      return kept_arrays(std::array{a1, a2, a3, a4, a5, a6, a7, a8}, temporary, memory);
    });
    created(handle).start(Direction{direction != nullptr ? *direction : 0}, given, finishes != 0);
  });
}

int restride_fortran_exchange_test(Handle* handle, bool* arrived) {
  return c::guarded([&] { *arrived = created(handle).test(); });
}

int restride_fortran_exchange_finish(Handle* handle) {
  return c::guarded([&] { created(handle).finish(); });
}

void restride_fortran_exchange_free(Handle* handle) { delete handle; }
}

}  // namespace restride::fortran
