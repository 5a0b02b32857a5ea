-- As index_pages.sql, for one table. Each leaf has two small maps that are read too.
WITH leaves AS MATERIALIZED (
  SELECT leaf, sum(pg_relation_size(leaf) + pg_relation_size(leaf, 'fsm') + pg_relation_size(leaf, 'vm')) OVER ()
               / current_setting('block_size')::int AS pages
    FROM unnest('{@leaves@}'::regclass[]) leaf)
SELECT max(pages), sum(approx_free_space) / nullif(sum(table_len), 0)::float8, sum(dead_tuple_count)
  FROM leaves, @schema@.pgstattuple_approx(CASE WHEN pages <= @most@ THEN leaf END)
