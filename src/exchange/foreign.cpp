#include "exchange/foreign.hpp"

#include <utility>

#include "dispatch/spaces.hpp"

namespace restride::detail::exchange {

MPI_Comm communicator_of(MPI_Fint handle) {
  require_mpi();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  if (comm == MPI_Comm{}) fail(handle, " is no communicator");
  return comm;
}

template <class Work>
void Foreign::on_instance(const Work& work) const {
  const auto job = [&](const Executor& exec) { work(Instance(exec)); };
  runtime::run({.work = std::ref(job), .listed = memories_}, stream_);
}

Foreign::Foreign(MPI_Comm comm, Description description) {
  for (const auto& side : description.pieces) {
    for (const HeldPiece& piece : side) memories_.add(piece.array.memory);
  }
  if (build_has_device()) stream_ = {description.device, runtime::Stream::blocking};
  on_instance([&](const Instance& instance) {
    state_ = std::make_unique<State>(instance, comm, std::move(description.pieces),
                                     description.options, description.mistake);
  });
}

void Foreign::start(Direction direction, const Given& given, bool finishes) {
  const auto bind = [&](const Parameters& parameters) {
    if (given.mistake) std::rethrow_exception(given.mistake);
    return parameters.shifts_for(std::span(given.arrays));
  };
  on_instance([&](const Instance& instance) {
    state_->start(instance, direction, std::ref(bind), finishes);
    if (finishes) state_->finish();
  });
}

void Foreign::finish() {
  on_instance([&](const Instance& instance) {
    state_->turn_to(instance);
    state_->finish();
  });
}

}  // namespace restride::detail::exchange
