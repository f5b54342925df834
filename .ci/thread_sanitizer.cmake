# For CMAKE_PROJECT_restride_INCLUDE. Only the files that keep state between calls are instrumented,
# with the walks and the tests that have threads. The others are as in the release build, so ccache
# has them.
add_link_options(-fsanitize=thread)

function(sanitize_threads)
  file(GLOB_RECURSE library src/batch/*.cpp src/c/*.cpp src/core/*.cpp src/cpu/kernels/*.cpp
       src/dispatch/*.cpp src/gpu/device/*.cpp src/runtime/*.cpp src/transfer/*.cpp)
  list(FILTER library EXCLUDE REGEX "/isa_[^/]*$")
  file(GLOB tests tests/c/*.cpp tests/dispatch/prepared_test.cpp tests/dispatch/threads_test.cpp)
  set_property(SOURCE ${library} ${tests} DIRECTORY src src/c tests APPEND
               PROPERTY COMPILE_OPTIONS -O1 -g1 -fsanitize=thread)
endfunction()
cmake_language(DEFER CALL sanitize_threads)
