# A project of its own, in C alone:
#   cmake -S examples/c -B build-c -DCMAKE_PREFIX_PATH=/where/restride/is/installed
cmake_minimum_required(VERSION 3.23)
project(restride_c_example LANGUAGES C)
find_package(restride 0.2 REQUIRED)

add_executable(planes planes.c)
target_link_libraries(planes PRIVATE restride::c)

enable_testing()
add_test(NAME planes COMMAND planes)
