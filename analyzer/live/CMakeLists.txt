headroom_library(live headroom_analyzer)
target_link_libraries(headroom_live PRIVATE tomlplusplus::tomlplusplus)
headroom_embed(live headroom::analyzer::profile_files schedulers/*.toml)
