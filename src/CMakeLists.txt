configure_file(restride/version.hpp.in restride/version.hpp)

# The parts that need no Kokkos, so that the host compiler builds them in a GPU build too.
add_library(
  restride_host OBJECT
  dispatch/plan.cpp
  dispatch/run.cpp
  dispatch/tune.cpp
  plan/array.cpp
  plan/banks.cpp
  plan/cost.cpp
  plan/options.cpp
  plan/overlap.cpp
  plan/planner.cpp
  plan/simplify.cpp
  plan/squares.cpp
  plan/step.cpp
  plan/streams.cpp
  plan/tile_choice.cpp
  plan/tile_frame.cpp
  plan/tile_search.cpp
  plan/tile_shape.cpp
  plan/tiling.cpp
  plan/validate.cpp)
target_include_directories(restride_host PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                                                 ${CMAKE_CURRENT_BINARY_DIR})

add_library(restride $<TARGET_OBJECTS:restride_host> dispatch/spaces.cpp kernels/contiguous.cpp
                     kernels/indexed.cpp kernels/rows.cpp kernels/squares.cpp kernels/tiled.cpp)
add_library(restride::restride ALIAS restride)
file(GLOB public_headers CONFIGURE_DEPENDS restride/*.hpp)
target_sources(
  restride
  PUBLIC FILE_SET HEADERS BASE_DIRS ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR} FILES
         ${public_headers} ${CMAKE_CURRENT_BINARY_DIR}/restride/version.hpp)
target_compile_features(restride PUBLIC cxx_std_20)
target_link_libraries(restride PUBLIC Kokkos::kokkos)

foreach(target restride restride_host)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  restride_enable_warnings(${target})
endforeach()

add_subdirectory(blocked)
add_subdirectory(staging)
