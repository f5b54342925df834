target_sources(
  restride_host
  PRIVATE blocked.cpp
          estimate.cpp
          gather.cpp
          grouping.cpp
          isa_avx2.cpp
          isa_portable.cpp
          plan.cpp
          strided.cpp
          tiling.cpp
          walk_rows.cpp
          walk_tiles.cpp)

# The record kernels rely on the vectorizer, which GCC holds back below -O3.
set_source_files_properties(
  isa_avx2.cpp isa_portable.cpp TARGET_DIRECTORY restride_host
  PROPERTIES COMPILE_OPTIONS "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:Debug>>>:-O3>")
