headroom_library(logs headroom_shapes HOT *.cpp formats/*.cpp)
target_link_libraries(headroom_logs PRIVATE tomlplusplus::tomlplusplus pugixml::pugixml)
headroom_embed(logs headroom::analyzer::logs::language_files languages.toml)
