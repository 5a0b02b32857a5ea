add_subdirectory(bottleneck)

headroom_library(advisors headroom_bottleneck headroom_sql)

file(GLOB form_sources CONFIGURE_DEPENDS account/*.cpp live/*.cpp mariadb/*.cpp sqlite/*.cpp)
target_sources(headroom_advisors PRIVATE ${form_sources})

add_subdirectory(logs)

file(GLOB sqlserver_sources CONFIGURE_DEPENDS sqlserver/*.cpp)
target_sources(headroom_advisors PRIVATE ${sqlserver_sources})
