-- Once the table is full, every new class of statement is added to this one row.
SELECT coalesce(sum(count_star), 0) FROM performance_schema.events_statements_summary_by_digest
 WHERE digest IS NULL
