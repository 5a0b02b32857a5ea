add_subdirectory(bottleneck)

headroom_library(advisors headroom_bottleneck headroom_model)

add_subdirectory(logs)
