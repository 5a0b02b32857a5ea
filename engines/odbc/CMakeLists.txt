headroom_library(odbc headroom_engines_common HOT *.cpp)
target_link_libraries(headroom_odbc PRIVATE PkgConfig::odbc)
