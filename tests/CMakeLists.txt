include(GoogleTest)

add_library(headroom_test_options INTERFACE)
target_link_libraries(headroom_test_options INTERFACE
  headroom_options GTest::gmock GTest::gtest rapidcheck)
# Optimising test code costs more time than it saves.
target_compile_options(headroom_test_options INTERFACE -O0)
target_compile_definitions(headroom_test_options INTERFACE
  HEADROOM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# headroom_tests(NAME [LIBRARY...]): the tests of the current folder, as the program NAME_tests.
function(headroom_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} headroom_test_options GTest::gtest_main)
  headroom_unity(${name}_tests)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 240 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# Tests mirror the source folders.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
