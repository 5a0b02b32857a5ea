# Settings that every target of ours shares.
add_library(headroom_options INTERFACE)
target_include_directories(headroom_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(headroom_options INTERFACE fmt::fmt Threads::Threads)
target_compile_options(headroom_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers
  # g++ 12 reports these falsely inside std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  $<$<BOOL:${HEADROOM_WERROR}>:-Werror>)
if(HEADROOM_SANITIZE)
  target_compile_options(headroom_options INTERFACE
    -fsanitize=${HEADROOM_SANITIZE} -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS
    # Optimising instrumented code doubles the build's time, which pays only for a fuzzer.
    "$<IF:$<BOOL:${HEADROOM_FUZZ}>,-O1;-fsanitize=fuzzer-no-link,-O0>")
  target_link_options(headroom_options INTERFACE -fsanitize=${HEADROOM_SANITIZE})
endif()

# headroom_library(NAME [LIBRARY...]): the sources of the current folder, as headroom_NAME.
function(headroom_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(headroom_${name} STATIC ${sources})
  set_target_properties(headroom_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(headroom_${name} PUBLIC headroom_options ${ARGN})
endfunction()

# headroom_embed(NAME FUNCTION GLOB...): compiles files into headroom_NAME, and defines
# `const EmbeddedFiles& FUNCTION()` (see model/embedded.h). A file is keyed by its path below the
# current folder, or by its name alone where it lies outside.
function(headroom_embed name function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function}
            -DBASE=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${files}"
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  target_sources(headroom_${name} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
