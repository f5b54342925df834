restride_add_component(c restride_c.cpp)
target_sources(restride_c PUBLIC FILE_SET HEADERS FILES restride.h)
target_include_directories(restride_c PRIVATE ${PROJECT_SOURCE_DIR}/src)
# A login node has no CUDA driver, so programs link its stub to meet a shared library's need of it.
set(driver $<LINK_ONLY:$<TARGET_NAME_IF_EXISTS:CUDA::cuda_driver>>)
set(restride_driver ${driver} PARENT_SCOPE)
target_link_libraries(restride_c PRIVATE restride_link_only INTERFACE ${driver})
restride_enable_warnings(restride_c)
