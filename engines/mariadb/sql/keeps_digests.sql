SELECT 1 FROM performance_schema.setup_instruments
 WHERE name = 'statement/sql/select' AND enabled = 'YES' AND timed = 'YES'
   AND (SELECT count(*) FROM performance_schema.setup_consumers
         WHERE name IN ('global_instrumentation', 'statements_digest') AND enabled = 'YES') = 2
