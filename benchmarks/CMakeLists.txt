add_executable(headroom_benchmarks benchmarks.cpp drivers.cpp)
target_link_libraries(headroom_benchmarks PRIVATE
  headroom_cluster headroom_postgres headroom_sql ${PG_QUERY_LIBRARY} benchmark::benchmark_main)
set_target_properties(headroom_benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
