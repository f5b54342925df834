# It includes no Kokkos, and its sources get none of Kokkos's flags.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(restride_exchange_objects OBJECT ${sources})
target_include_directories(restride_exchange_objects PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(restride_exchange_objects PRIVATE MPI::MPI_CXX)
target_compile_definitions(restride_exchange_objects PRIVATE $<$<BOOL:${Kokkos_ENABLE_CUDA}>:RESTRIDE_CUDA>
                                                             $<$<BOOL:${Kokkos_ENABLE_HIP}>:RESTRIDE_HIP>)
set_target_properties(restride_exchange_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
restride_enable_warnings(restride_exchange_objects)

restride_add_component(exchange $<TARGET_OBJECTS:restride_exchange_objects>)
target_sources(restride_exchange PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/src FILES
                                        ${exchange_headers})
target_link_libraries(restride_exchange PUBLIC restride::restride MPI::MPI_CXX)

# For the other languages, which include no Kokkos.
add_library(restride_exchange_link_only INTERFACE)
target_link_libraries(restride_exchange_link_only INTERFACE $<LINK_ONLY:restride::exchange> MPI::MPI_CXX)
set_target_properties(restride_exchange_link_only PROPERTIES EXPORT_NAME exchange_link_only)
set_property(GLOBAL APPEND PROPERTY RESTRIDE_COMPONENTS restride_exchange_link_only)
