// From a batch to a job.
#pragma once

#include "batch/lists.hpp"
#include "measure/job.hpp"

namespace restride::bench {

Job batch_job(BatchCase batch, Place place, const Options& options);

}  // namespace restride::bench
