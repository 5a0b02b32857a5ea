-- A statement trigger refreshes the whole materialized status board whenever one step reports, although only one of its 1,500 rows can have changed.
CREATE TABLE step (pipeline_no int, step_no int, items_done int NOT NULL DEFAULT 0, reported_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (pipeline_no, step_no)) WITH (fillfactor = 80);
INSERT INTO step (pipeline_no, step_no) SELECT p, s FROM generate_series(1, 1500) p, generate_series(1, 12) s ORDER BY p, s;
CREATE MATERIALIZED VIEW board AS SELECT pipeline_no, count(*) AS steps, sum(items_done) AS items_done, max(reported_at) AS reported_at FROM step GROUP BY pipeline_no;
CREATE UNIQUE INDEX board_pipeline ON board (pipeline_no);
CREATE FUNCTION keep_board_current() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  REFRESH MATERIALIZED VIEW CONCURRENTLY board;
  RETURN NULL;
END $$;
CREATE TRIGGER step_board AFTER INSERT OR UPDATE OR DELETE ON step FOR EACH STATEMENT EXECUTE FUNCTION keep_board_current();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
