\set n random(1, 40)
INSERT INTO pipeline_cycle (pipeline_key, slot, started_by, verdict) VALUES ('etl_' || :n, CAST('2023-01-01 UTC' AS TIMESTAMP WITH TIME ZONE) + nextval('slot_minute') * INTERVAL '1 minute', 'clock', 'going') RETURNING pipeline_cycle.id AS made \gset
SELECT c.id AS pipeline_cycle_id, c.pipeline_key AS pipeline_cycle_pipeline_key, c.slot AS pipeline_cycle_slot, c.verdict AS pipeline_cycle_verdict
FROM pipeline JOIN LATERAL (SELECT * FROM pipeline_cycle WHERE pipeline_cycle.pipeline_key = pipeline.pipeline_key AND pipeline_cycle.started_by IN ('catchup', 'clock') ORDER BY pipeline_cycle.slot DESC LIMIT 1) AS c ON true
WHERE pipeline.is_dormant IS false ORDER BY c.pipeline_key;
UPDATE pipeline_cycle SET verdict='good' WHERE pipeline_cycle.id = :made;
