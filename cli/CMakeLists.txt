headroom_library(cli headroom_cluster headroom_postgres headroom_ranks headroom_reports headroom_trials
  Boost::program_options)
target_compile_definitions(headroom_cli PRIVATE HEADROOM_VERSION="${PROJECT_VERSION}")

add_executable(headroom main.cpp)
target_link_libraries(headroom PRIVATE headroom_cli)
set_target_properties(headroom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS headroom)
