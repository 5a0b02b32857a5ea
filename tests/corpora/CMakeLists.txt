# A quick part of tests/cases and tests/migrations, at the default seed. The first line of each SQL
# file gives its expected result. scripts/acceptance runs them all.
function(corpus_test name check)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E env HEADROOM=$<TARGET_FILE:headroom> ${ARGN}
                                ${PROJECT_SOURCE_DIR}/scripts/acceptance ${check})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

foreach(case cascade-without-index claim-sorts-backlog dequeue-inside-function healthy-tiny-lookups
             opposite-lock-order stale-stats-after-burst)
  corpus_test(AdviceCorpus.${case} cases CASES=${case} QUICK=1)
endforeach()

foreach(migration
    queue/harmful/backfill-at-once queue/harmful/drop-claim-index queue/harmful/rename-column
    queue/harmless/backfill-in-batches queue/harmless/concurrent-index
    tenants/harmful/index-on-parent tenants/harmless/new-partition
    workflow/harmful/foreign-key workflow/harmful/function-loses-its-index
    workflow/harmless/column-and-check)
  corpus_test(MigrationCorpus.${migration} gate_corpus MIGRATIONS=${migration}.sql)
endforeach()
