target_sources(restride_host PRIVATE crossing.cpp pipeline.cpp route.cpp)
target_sources(restride PRIVATE staging.cpp workspace.cpp)
