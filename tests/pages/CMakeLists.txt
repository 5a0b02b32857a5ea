foreach(part schema browser)
  add_test(NAME StoredReports.${part}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stored_reports $<TARGET_FILE:headroom> ${part})
  set_tests_properties(StoredReports.${part} PROPERTIES TIMEOUT 240)
endforeach()
