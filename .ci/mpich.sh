# shellcheck shell=bash
# Sourced by .ci/run.
: "${root:?}"

# The exchange's tests with a second MPI. The library's C++ comes from ccache. Its ranks spin while
# they wait, so only two run.
stage_mpich() {
  local mpich=$root/build-mpich-env
  [[ -x $mpich/bin/mpiexec ]] ||
    micromamba create --yes --quiet --prefix "$mpich" --channel conda-forge mpich=5
  MPICH_CXX=g++ cmake --preset release -B build-mpich -DRESTRIDE_BUILD_BENCH=OFF \
    -DRESTRIDE_ENABLE_MPI=ON "-DMPI_CXX_COMPILER=$mpich/bin/mpicxx" \
    "-DMPIEXEC_EXECUTABLE=$mpich/bin/mpiexec"
  cmake --build build-mpich --target restride-exchange-tests
  ctest --test-dir build-mpich/tests/exchange --output-on-failure --no-tests=error \
    --tests-regex 'On[12]Ranks'
}
