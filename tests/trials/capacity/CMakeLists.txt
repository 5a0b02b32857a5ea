headroom_tests(capacity headroom_capacity)
target_compile_definitions(capacity_tests PRIVATE HEADROOM_PROGRAM="$<TARGET_FILE:headroom>")
add_dependencies(capacity_tests headroom)
