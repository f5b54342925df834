configure_file(restride/version.hpp.in restride/version.hpp)

# The parts that need no Kokkos, so that the host compiler builds them in a GPU build too.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} core/*.cpp
     ops/*.cpp gpu/*.cpp cpu/*.cpp batch/*.cpp transfer/*.cpp dispatch/*.cpp runtime/*.cpp)
file(GLOB kokkos_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gpu/device/*.cpp
     transfer/across.cpp transfer/workspace.cpp dispatch/spaces.cpp runtime/runtime.cpp)
file(GLOB gpu_kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gpu/*/*kernel.cpp
     gpu/planner/kernels.cpp)
list(REMOVE_ITEM host_sources ${kokkos_sources} ${gpu_kernels})
if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  list(APPEND kokkos_sources ${gpu_kernels})
else()
  # The tests build them for an emulated GPU.
  list(TRANSFORM gpu_kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(restride_kernels_to_emulate ${gpu_kernels} PARENT_SCOPE)
endif()
add_library(restride_host OBJECT ${host_sources})
target_include_directories(restride_host PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}
                                                 ${CMAKE_CURRENT_BINARY_DIR})
# The CPU's kernels rely on the vectorizer, which GCC holds back below -O3.
set_source_files_properties(
  cpu/kernels/isa_avx2.cpp cpu/kernels/isa_avx512.cpp cpu/kernels/isa_portable.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>:-O3;-fno-trapping-math>")

# A shared library would hold a second copy of a static Kokkos, whose globals are then freed twice.
set(kind "")
if(BUILD_SHARED_LIBS AND TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_kind Kokkos::kokkoscore TYPE)
  if(kokkos_kind STREQUAL STATIC_LIBRARY)
    message(STATUS "This Kokkos is a static library, so restride is one too")
    set(kind STATIC)
  endif()
endif()

# The target restride_NAME, which users know as restride::NAME.
function(restride_add_component name)
  add_library(restride_${name} ${kind} ${ARGN})
  add_library(restride::${name} ALIAS restride_${name})
  set_target_properties(restride_${name} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                                                    POSITION_INDEPENDENT_CODE ON)
  set_property(GLOBAL APPEND PROPERTY RESTRIDE_COMPONENTS restride_${name})
endfunction()

add_library(restride ${kind} $<TARGET_OBJECTS:restride_host> ${kokkos_sources})
add_library(restride::restride ALIAS restride)
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS restride/*.hpp)
file(GLOB_RECURSE exchange_headers restride/exchange*.hpp)
list(REMOVE_ITEM public_headers ${exchange_headers})
target_sources(
  restride
  PUBLIC FILE_SET HEADERS BASE_DIRS ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR} FILES
         ${public_headers} ${CMAKE_CURRENT_BINARY_DIR}/restride/version.hpp)
target_compile_features(restride PUBLIC cxx_std_20)
target_link_libraries(restride PUBLIC Kokkos::kokkos)
restride_use_kokkos(restride)

foreach(target restride restride_host)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  restride_enable_warnings(${target})
  # A small call passes through a dozen functions, which position-independent code could not inline.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition>)
  # A product is never fused with a sum, so that every back end gives the same bits.
  target_compile_options(
    ${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise;-Wno-overriding-option>"
                      "$<$<COMPILE_LANGUAGE:CXX,HIP>:-ffp-contract=off>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffp-contract=off>")
endforeach()

# For code that calls the library but includes no Kokkos, and so needs none of its compile flags.
add_library(restride_link_only INTERFACE)
target_link_libraries(restride_link_only INTERFACE $<LINK_ONLY:restride::restride>)
set_target_properties(restride_link_only PROPERTIES EXPORT_NAME link_only)
set_property(GLOBAL APPEND PROPERTY RESTRIDE_COMPONENTS restride_link_only)

add_subdirectory(c)
if(RESTRIDE_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()
if(RESTRIDE_ENABLE_MPI)
  add_subdirectory(exchange)
endif()
