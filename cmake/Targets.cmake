# Settings that every target of ours shares.
add_library(headroom_options INTERFACE)
target_include_directories(headroom_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(headroom_options INTERFACE fmt::fmt Threads::Threads)
target_compile_options(headroom_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers -Werror=switch
  # Batches include sources by their full path, which in __FILE__ would tie ccache to one checkout.
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
  # g++ 12 reports these falsely inside std::string and std::optional.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
  # g++ takes a source in a batch for a header, where an anonymous type would be a fault.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
  # By default g++ collects its garbage from 128 MB on, which takes a tenth of a batch's time.
  $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=655360>
  $<$<BOOL:${HEADROOM_WERROR}>:-Werror>)
if(HEADROOM_SANITIZE)
  target_compile_options(headroom_options INTERFACE
    -fsanitize=${HEADROOM_SANITIZE} -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS
    # Optimising instrumented code doubles the build's time, which pays only for a fuzzer.
    "$<IF:$<BOOL:${HEADROOM_FUZZ}>,-O1;-fsanitize=fuzzer-no-link,-O0>")
  target_link_options(headroom_options INTERFACE -fsanitize=${HEADROOM_SANITIZE})
endif()

# The linker keeps the first copy that it meets of an inline function or template. A program whose
# speed matters links this, which puts the HOT objects before all libraries.
add_library(headroom_hot_first INTERFACE)

# headroom_unity(TARGET): compiles its sources in batches, so that they read each header once.
function(headroom_unity target)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${HEADROOM_UNITY} UNITY_BUILD_BATCH_SIZE 32)
endfunction()

# headroom_library(NAME [LIBRARY...] [HOT GLOB...]): the sources of the current folder, and of those
# below it that have no CMakeLists.txt, as headroom_NAME. Only the HOT ones are fully optimised:
# those that run for each call of a load, or for each line of a large input.
function(headroom_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" HOT)
  set(target headroom_${name})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|idiom)\\.cpp$")
  file(GLOB libraries CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(library IN LISTS libraries)
    get_filename_component(folder ${library} DIRECTORY)
    file(GLOB theirs ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${theirs})
  endforeach()
  if(arg_HOT)
    file(GLOB hot CONFIGURE_DEPENDS ${arg_HOT})
    list(REMOVE_ITEM sources ${hot})
    list(APPEND sources $<TARGET_OBJECTS:${target}_hot>)
    add_library(${target}_hot OBJECT ${hot})
    target_link_libraries(${target}_hot PRIVATE $<TARGET_PROPERTY:${target},LINK_LIBRARIES>)
    target_compile_definitions(${target}_hot PRIVATE
      $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    headroom_unity(${target}_hot)
    target_sources(headroom_hot_first INTERFACE $<TARGET_OBJECTS:${target}_hot>)
  endif()
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PUBLIC headroom_options ${arg_UNPARSED_ARGUMENTS})
  # Compiles no slower than -O0, and leaves far less to link.
  target_compile_options(${target} PRIVATE -Og)
  headroom_unity(${target})
endfunction()

# headroom_embed(NAME FUNCTION GLOB...): compiles files into headroom_NAME, and defines
# `const EmbeddedFiles& FUNCTION()` (see base/embedded.h). A file is keyed by its path below the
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
