headroom_library(engines_common headroom_db)
target_link_libraries(headroom_engines_common PRIVATE Boost::headers PkgConfig::seccomp)
