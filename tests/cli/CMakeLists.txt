headroom_tests(cli headroom_cli nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE HEADROOM_PROGRAM="$<TARGET_FILE:headroom>")
add_dependencies(cli_tests headroom)
