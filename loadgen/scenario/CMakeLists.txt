headroom_library(scenario headroom_loadgen)
target_link_libraries(headroom_scenario PRIVATE tomlplusplus::tomlplusplus)
headroom_embed(scenario headroom::loadgen::scenario_files builtin/*.toml)
