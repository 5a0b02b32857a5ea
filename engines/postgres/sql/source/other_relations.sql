-- What a statement can read from, though it is neither a table nor a view.
SELECT relname FROM pg_class WHERE relkind IN ('S', 'm')
