# One process for all of it, so that the server is started once.
add_executable(mariadb_tests live_test.cpp mariadb_test.cpp migration_test.cpp)
target_link_libraries(mariadb_tests PRIVATE
  headroom_cluster headroom_mariadb headroom_test_options GTest::gtest_main)
add_test(NAME Mariadb COMMAND mariadb_tests)
set_tests_properties(Mariadb PROPERTIES TIMEOUT 600)
