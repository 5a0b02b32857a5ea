headroom_tests(gate headroom_gate headroom_postgres headroom_reports nlohmann_json::nlohmann_json
  pugixml::pugixml)
target_compile_definitions(gate_tests PRIVATE HEADROOM_PROGRAM="$<TARGET_FILE:headroom>")
add_dependencies(gate_tests headroom)
