add_subdirectory(bottleneck)

headroom_library(advisors headroom_bottleneck headroom_model)

file(GLOB live_sources CONFIGURE_DEPENDS live/*.cpp)
target_sources(headroom_advisors PRIVATE ${live_sources})

add_subdirectory(logs)
