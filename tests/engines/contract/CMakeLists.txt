# One process for all of it, so that each engine is started once.
add_executable(contract_tests contract_test.cpp subjects.cpp)
target_link_libraries(contract_tests PRIVATE
  headroom_cluster headroom_mariadb headroom_postgres headroom_sqlite headroom_sqlserver
  headroom_trials headroom_test_options GTest::gtest_main)
headroom_unity(contract_tests)
add_test(NAME Contract COMMAND contract_tests)
set_tests_properties(Contract PROPERTIES TIMEOUT 600)
