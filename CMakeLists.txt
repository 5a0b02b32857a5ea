cmake_minimum_required(VERSION 3.22)
project(Headroom VERSION 0.1.0 LANGUAGES CXX)

option(HEADROOM_TESTS "Build the tests and benchmarks" ON)
option(HEADROOM_WERROR "Treat compiler warnings as errors" "$ENV{HEADROOM_WERROR}")
option(HEADROOM_UNITY "Compile the sources of a target in batches" ON)
option(HEADROOM_FUZZ "Build the libFuzzer targets; needs clang" OFF)
set(HEADROOM_PQXX_PREFIX "" CACHE PATH "Where another libpqxx than the system's is installed")
set(HEADROOM_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                  ${CCACHE})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# In order of dependency. scripts/check-includes enforces who may include whom.
set(folders
  base
  model
  sql
  db
  schema
  loadgen
  analyzer
  engines/common
  engines/odbc
  engines/postgres
  engines/mariadb
  engines/sqlite
  engines/sqlserver
  advisors
  reports
  trials
  trials/gate
  cli)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
include(cmake/Package.cmake)

if(HEADROOM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
