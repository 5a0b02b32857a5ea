\set n random(1, 40)
INSERT INTO pipeline_cycle (pipeline_key, slot, started_by, verdict) VALUES ('etl_' || :n, CAST('2023-01-01 UTC' AS TIMESTAMP WITH TIME ZONE) + nextval('slot_minute') * INTERVAL '1 minute', 'clock', 'going') RETURNING pipeline_cycle.id AS made \gset
SELECT pipeline_cycle.id AS pipeline_cycle_id, pipeline_cycle.pipeline_key AS pipeline_cycle_pipeline_key, pipeline_cycle.slot AS pipeline_cycle_slot, pipeline_cycle.verdict AS pipeline_cycle_verdict
FROM pipeline_cycle, (SELECT pipeline_cycle.pipeline_key AS pipeline_key, max(pipeline_cycle.slot) AS max_1
FROM pipeline_cycle
WHERE pipeline_cycle.pipeline_key IN (SELECT pipeline.pipeline_key FROM pipeline WHERE pipeline.is_dormant IS false) AND (pipeline_cycle.started_by = 'catchup' OR pipeline_cycle.started_by = 'clock') GROUP BY pipeline_cycle.pipeline_key) AS anon_1
WHERE pipeline_cycle.pipeline_key = anon_1.pipeline_key AND pipeline_cycle.slot = anon_1.max_1 ORDER BY pipeline_cycle.pipeline_key;
UPDATE pipeline_cycle SET verdict='good' WHERE pipeline_cycle.id = :made;
