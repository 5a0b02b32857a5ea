headroom_library(ranks headroom_loadgen)
target_link_libraries(headroom_ranks PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(messages.cpp PROPERTIES COMPILE_OPTIONS -O0)  # as in model/
