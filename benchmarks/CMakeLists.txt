add_executable(headroom_benchmarks benchmarks.cpp copies.cpp drivers.cpp)
target_link_libraries(headroom_benchmarks PRIVATE
  headroom_hot_first headroom_cli ${PG_QUERY_LIBRARY} benchmark::benchmark_main)
headroom_unity(headroom_benchmarks)
set_target_properties(headroom_benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
