\set run random(1, 40)
\set map random(1, 1500)
\set state random(1, 3)
SELECT state, tries FROM task WHERE run_no = :run AND map_index = :map;
INSERT INTO transition (run_no, map_index, state) VALUES (:run, :map, (ARRAY['queued', 'running', 'deferred'])[:state]);
