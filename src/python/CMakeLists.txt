find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_hint})

set(RESTRIDE_INSTALL_PYTHONDIR
    lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
    CACHE STRING "Where the Python package is installed")

nanobind_add_module(restride_python NOMINSIZE NB_SUPPRESS_WARNINGS batch.cpp calls.cpp module.cpp
                    numbers.cpp operands.cpp stack.cpp take.cpp tensor.cpp)
target_include_directories(restride_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(restride_python PRIVATE RESTRIDE_VERSION="${PROJECT_VERSION}")
# Without Kokkos's compile flags, nanobind's headers never go through a GPU compiler.
target_link_libraries(restride_python PRIVATE restride_link_only)
restride_enable_warnings(restride_python)
if(RESTRIDE_ENABLE_MPI)
  target_sources(restride_python PRIVATE exchange.cpp)
  target_link_libraries(restride_python PRIVATE restride_exchange_link_only)
  set_source_files_properties(module.cpp PROPERTIES COMPILE_DEFINITIONS RESTRIDE_MPI)
endif()

# The build tree holds a whole package, for PYTHONPATH=build/python.
set(package_dir ${PROJECT_BINARY_DIR}/python/restride)
set(package_files restride/__init__.py restride/_batch.py restride/_core.pyi restride/_holdings.py
                  restride/_libraries.py restride/_load.py restride/_torch.py restride/mpi.py
                  restride/py.typed)
set_target_properties(restride_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY
                                                 ${package_dir})
foreach(file IN LISTS package_files)
  configure_file(${file} ${PROJECT_BINARY_DIR}/python/${file} COPYONLY)
endforeach()
# Kokkos links CUDA's driver. Where that is missing, _load.py loads the toolkit's stub of it.
set(stub_note ${package_dir}/driver_stub.txt)
if(TARGET CUDA::cudart)
  file(GENERATE OUTPUT ${stub_note} CONTENT "$<TARGET_FILE_DIR:CUDA::cudart>/stubs/libcuda.so")
  list(APPEND package_files ${stub_note})
endif()

set(destination ${RESTRIDE_INSTALL_PYTHONDIR}/restride)
if(BUILD_SHARED_LIBS)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full)
  file(RELATIVE_PATH to_lib ${full} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET restride_python APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_lib}")
endif()
install(TARGETS restride_python LIBRARY DESTINATION ${destination})
install(FILES ${package_files} DESTINATION ${destination})
