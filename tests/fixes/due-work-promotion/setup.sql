-- The promoter looks for due work across all queues, but the only index has the queue ahead of the time, so it reads all postponed work.
CREATE TYPE work_step AS ENUM ('ready', 'busy', 'postponed', 'backoff', 'finished');
CREATE TABLE work_item (item_no bigserial PRIMARY KEY, step work_step NOT NULL, line text NOT NULL, rank smallint NOT NULL, wake_at timestamptz NOT NULL, body jsonb NOT NULL DEFAULT '{}');
INSERT INTO work_item (step, line, rank, wake_at, body)
SELECT (CASE WHEN g % 10 < 5 THEN 'finished' WHEN g % 10 < 9 THEN 'postponed' ELSE 'backoff' END)::work_step, 'line' || g % 9, 1 + g % 4,
  CASE WHEN g % 10 < 5 THEN timestamptz '2024-01-01 UTC' ELSE timestamptz '2090-01-01 UTC' END + g * interval '10 seconds', jsonb_build_object('ref', g) FROM generate_series(1, 110000) g;
CREATE INDEX work_item_fetch ON work_item (step, line, rank, wake_at, item_no);
CREATE FUNCTION wake_due_items(p_until timestamptz, p_most integer) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE v_woken integer;
BEGIN
  WITH due AS (
    SELECT item_no FROM work_item
    WHERE step IN ('postponed', 'backoff') AND rank >= 0 AND line IS NOT NULL AND wake_at <= p_until
    ORDER BY rank, wake_at, item_no LIMIT p_most FOR UPDATE)
  UPDATE work_item w SET step = 'ready' WHERE w.item_no = ANY (ARRAY(SELECT item_no FROM due));
  GET DIAGNOSTICS v_woken = ROW_COUNT;
  RETURN v_woken;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
