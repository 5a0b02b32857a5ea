-- Reads the leaves of one index, unless they have outgrown the pages allowed: then it reads none.
WITH leaves AS MATERIALIZED (
  SELECT leaf, sum(pg_relation_size(leaf)) OVER () / current_setting('block_size')::int AS pages
    FROM unnest('{@leaves@}'::regclass[]) leaf)
SELECT max(pages), sum(nullif(avg_leaf_density, 'NaN') * leaf_pages) / nullif(sum(leaf_pages), 0) / 100,
       sum(empty_pages + deleted_pages) / nullif(max(pages), 0)::float8
  FROM leaves, @schema@.pgstatindex(CASE WHEN pages <= @most@ THEN leaf END)
