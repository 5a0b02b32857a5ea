add_subdirectory(proxy)
add_subdirectory(script)
add_subdirectory(trace)
