-- The claim function looks for an earlier open chore with the same mutex, and no index finds open chores by mutex.
CREATE TYPE chore_stage AS ENUM ('waiting', 'working', 'finished', 'failed');
CREATE TABLE chores (chore_no bigserial PRIMARY KEY, lane text NOT NULL, mutex text, stage chore_stage NOT NULL DEFAULT 'waiting', not_before timestamptz, tries int NOT NULL DEFAULT 0, params jsonb NOT NULL DEFAULT '{}');
INSERT INTO chores (lane, mutex, stage, params)
SELECT 'sync', 'account-' || g % 9000, (CASE WHEN g > 96000 THEN 'waiting' WHEN g % 50 = 0 THEN 'failed' ELSE 'finished' END)::chore_stage, jsonb_build_object('n', g) FROM generate_series(1, 100000) g;
CREATE INDEX chores_waiting ON chores (chore_no) WHERE stage = 'waiting';
CREATE FUNCTION take_chore(p_lanes text[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE v_no bigint;
BEGIN
  SELECT c.chore_no INTO v_no FROM chores c
   WHERE c.stage = 'waiting' AND (p_lanes IS NULL OR c.lane = ANY (p_lanes))
     AND (c.not_before IS NULL OR c.not_before <= now())
     AND NOT EXISTS (SELECT FROM chores ahead WHERE ahead.mutex = c.mutex AND ahead.stage IN ('waiting', 'working') AND ahead.chore_no < c.chore_no)
   ORDER BY c.chore_no LIMIT 1 FOR UPDATE OF c SKIP LOCKED;
  UPDATE chores SET stage = 'working', tries = tries + 1 WHERE chore_no = v_no;
  RETURN v_no;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
