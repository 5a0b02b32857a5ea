SELECT nextval('array_ids') AS added \gset
\set ended :added - 50
INSERT INTO element (array_id, offset_no) SELECT :added, k FROM generate_series(1, 8) k;
UPDATE element SET reported_at = clock_timestamp(), summary = repeat('y', 120) WHERE array_id = :ended;
