// An exchange for C, Fortran and Python. It runs where a batch of its pieces would, and each call
// waits for all earlier work on a GPU, and for its own.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "exchange/state.hpp"
#include "runtime/runtime.hpp"

namespace restride::detail::exchange {

/// One rank's part, as far as it could be read.
struct Description {
  Pieces pieces;
  ExchangeOptions options;
  int device = runtime::Stream::kokkos_device;
  std::string mistake;

  /// Does a step of the reading. False if that throws, which all ranks will then hear of.
  template <class Step>
  bool read(const Step& step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      if (mistake.empty()) mistake = reason_of(error);
      return false;
    }
  }
};

/// A run's arrays, or why they could not be read.
struct Given {
  template <class Read>
  explicit Given(const Read& read) {
    try {
      arrays = read();
    } catch (...) {
      mistake = std::current_exception();
    }
  }

  std::vector<Array> arrays;
  std::exception_ptr mistake;
};

/// Of Fortran, or of mpi4py's `py2f`.
MPI_Comm communicator_of(MPI_Fint handle);

class Foreign {
 public:
  /// All ranks call this together.
  Foreign(MPI_Comm comm, Description description);

  [[nodiscard]] const State& state() const { return *state_; }

  /// If it `finishes` too, it is a run.
  void start(Direction direction, const Given& given, bool finishes);
  bool test() { return state_->test(); }
  void finish();

 private:
  template <class Work>
  void on_instance(const Work& work) const;

  Memories memories_;
  std::optional<runtime::Stream> stream_;
  std::unique_ptr<State> state_;
};

}  // namespace restride::detail::exchange
