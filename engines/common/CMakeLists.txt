headroom_library(engines_common headroom_db)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp>=2.5)
target_link_libraries(headroom_engines_common PRIVATE Boost::headers PkgConfig::seccomp)
