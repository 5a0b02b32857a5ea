headroom_library(model)
target_link_libraries(headroom_model PRIVATE
  Boost::headers Boost::iostreams nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
# These are lists of fields. Optimising them takes longer than any other file, and gains little.
set_source_files_properties(json.cpp json_schema.cpp PROPERTIES COMPILE_OPTIONS -O0)
