#include "errors.hpp"
#include "exchange/scene.hpp"

namespace restride::bench {

Job exchange_job(const ExchangeCase& /*exchange*/, Place /*place*/, Buffers /*buffers*/) {
  throw UsageError("this build has no MPI; rebuild with RESTRIDE_ENABLE_MPI=ON");
}

}  // namespace restride::bench
