# The CPU kernels' tests alone, cross-compiled. The rest of the library is the same on any processor,
# and would take minutes more to build. ARM_ROOT holds Debian's arm64 Kokkos and GoogleTest, unpacked.
cmake_minimum_required(VERSION 3.23)
project(restride_aarch64 VERSION 0.0.0 LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
configure_file(${root}/src/restride/version.hpp.in restride/version.hpp)
include_directories(${root}/src ${root}/tests ${PROJECT_BINARY_DIR})
include_directories(SYSTEM ${ARM_ROOT}/usr/include ${ARM_ROOT}/usr/include/trilinos)
link_directories(${ARM_ROOT}/usr/lib/aarch64-linux-gnu)
# Dropping unused functions drops their references to the parts that are left out.
add_compile_options(-O1 -Wall -Wextra -ffp-contract=off -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)

file(GLOB_RECURSE parts ${root}/src/core/*.cpp ${root}/src/ops/*.cpp ${root}/src/cpu/*.cpp
     ${root}/src/gpu/common/model.cpp ${root}/tests/support/*.cpp)
add_library(parts STATIC ${parts})
list(FILTER parts INCLUDE REGEX "/isa_[^/]*$")
set_source_files_properties(${parts} PROPERTIES COMPILE_OPTIONS -O3)

file(GLOB tests ${root}/tests/cpu/*.cpp)
add_executable(cpu-tests ${tests} ${root}/tests/main.cpp ${root}/tests/compile/half_types.cpp)
target_link_libraries(cpu-tests PRIVATE parts gtest trilinos_kokkoscore)
