// What the C and Fortran interfaces share.
#pragma once

#include <restride.h>

#include <span>
#include <vector>

#include <restride/detail/call.hpp>

#include "core/text.hpp"

namespace restride::c {

/// In a handler: keeps the exception's text for `restride_last_error`, and returns its status.
int report_exception() noexcept;

template <class Body>
int guarded(const Body& body) noexcept {
  try {
    body();
    return RESTRIDE_OK;
  } catch (...) {
    return report_exception();
  }
}

/// Comes before every use of Kokkos. False if that can't run here.
bool start();

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) detail::fail(name, " is NULL");
  return *pointer;
}

std::vector<Array> arrays_of(const restride_array* given, int count, const char* name);
Memory memory_from(int code, const char* name);

void submit_now(detail::Call& call, void* stream);
/// A copy in which `operand` has a list, whose indices count from `first`.
void submit_taken(const detail::Call& call, int operand, int axis, const Array& indices, int first,
                  void* stream);

restride_batch* new_batch(std::span<const Array> parameters);
void append(restride_batch* batch, const detail::Call& call);
void run_batch(restride_batch* batch, std::span<const Array> arguments, void* stream);

}  // namespace restride::c
