# shellcheck shell=bash
# Sourced by .ci/run.

# The Fortran module and its tests with LLVM's compiler. The library's C++ comes from ccache.
stage_flang() {
  apt_install flang-22
  cmake --preset release -B build-flang -DRESTRIDE_BUILD_BENCH=OFF -DRESTRIDE_ENABLE_FORTRAN=ON \
    -DCMAKE_Fortran_COMPILER=flang-22
  cmake --build build-flang --target restride-fortran-tests
  ctest --test-dir build-flang/tests/fortran --output-on-failure --no-tests=error
}
