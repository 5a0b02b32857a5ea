headroom_library(sql headroom_model
  HOT class_text.cpp files/*.cpp fingerprint.cpp lexer.cpp mask.cpp message.cpp quote.cpp tokens.cpp)
# Each engine's idiom lives with it, and is used by code that links no engine.
file(GLOB idioms CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/engines/*/idiom.cpp)
target_sources(headroom_sql PRIVATE ${idioms})

add_subdirectory(shapes)
