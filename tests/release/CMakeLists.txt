add_executable(restride-release-0.1 program_0_1.cpp)
target_link_libraries(restride-release-0.1 PRIVATE restride::restride)
restride_enable_warnings(restride-release-0.1)
add_test(NAME release.program_0_1 COMMAND restride-release-0.1)
