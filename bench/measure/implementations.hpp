// restride and its rivals, behind one interface.
#pragma once

#include <string>
#include <vector>

#include "measure/job.hpp"
#include "measure/trial.hpp"

namespace restride::bench {

struct Implementation {
  std::string name;
  std::function<bool(const Job&, Place)> applies;
  std::function<Contender(const Job&, const Trial&)> prepare;
  bool by_default = true;
  bool ours = false;  ///< It is the library.
};

/// Those of this build, in the order in which they run.
const std::vector<Implementation>& implementations();

/// The part of them that a CUDA build adds.
std::vector<Implementation> gpu_implementations();

/// With those of batches and exchanges. Every build knows them all, so that one command line serves
/// all machines.
std::vector<std::string> implementation_names();

/// One for each other plan that tuning would try, named `candidate_1` and so on.
std::vector<Implementation> candidate_implementations(const Job& job, const Trial& trial);

/// Whether the job is one for the rivals: a copy or add of one type within one space, with no
/// factor or conjugate and at most eight axes, timed for its bandwidth.
bool is_ordinary(const Job& job);

/// Whether every operand is a box in a dense array, running forwards.
bool is_subviews(const Case& work);

}  // namespace restride::bench
