# For those who add a GPU to the planner; it is not installed.
add_executable(restride-fit main.cpp)
target_link_libraries(restride-fit PRIVATE restride_bench)
restride_enable_warnings(restride-fit)
