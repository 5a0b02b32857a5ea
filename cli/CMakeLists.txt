headroom_library(cli headroom_cluster headroom_live headroom_postgres headroom_ranks headroom_reports headroom_trials
  headroom_sqlserver Boost::program_options)
target_link_libraries(headroom_cli PRIVATE tomlplusplus::tomlplusplus)
headroom_embed(cli headroom::cli::help_files help/*.in ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
target_link_libraries(headroom_cli PUBLIC headroom_advisors headroom_capture headroom_learn headroom_logs headroom_replay)
target_link_libraries(headroom_cli PUBLIC headroom_capacity headroom_mariadb headroom_sqlite)
target_compile_definitions(headroom_cli PRIVATE HEADROOM_VERSION="${PROJECT_VERSION}")

add_executable(headroom main.cpp)
target_link_libraries(headroom PRIVATE headroom_hot_first headroom_cli)
set_target_properties(headroom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(headroom_cli PUBLIC headroom_gate)
