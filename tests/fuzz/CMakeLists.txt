# headroom_fuzzer(NAME [LIBRARY...]): NAME.cpp as the program NAME_fuzzer. Without HEADROOM_FUZZ it
# is only compiled, so that it cannot fall behind the code.
function(headroom_fuzzer name)
  if(HEADROOM_FUZZ)
    add_executable(${name}_fuzzer ${name}.cpp)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${name}.cpp)
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
endfunction()

headroom_fuzzer(log headroom_logs)
headroom_fuzzer(script headroom_script)
headroom_fuzzer(trace headroom_trace)
headroom_fuzzer(sqlserver headroom_logs headroom_sqlserver)
