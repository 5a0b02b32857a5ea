\set p random(1, 49)
INSERT INTO pipeline_pass (slug, period_at, origin, verdict) VALUES ('pipeline_' || :p::INTEGER, clock_timestamp(), 'timed', 'running') RETURNING pipeline_pass.id \gset
SELECT anon_1.slug, anon_1.id, anon_1.period_at, anon_1.verdict
FROM pipeline JOIN LATERAL (SELECT pipeline_pass.slug, pipeline_pass.id, pipeline_pass.period_at, pipeline_pass.verdict
FROM pipeline_pass
WHERE pipeline_pass.slug = pipeline.slug AND (pipeline_pass.origin = 'timed' OR pipeline_pass.origin = 'catch_up') ORDER BY pipeline_pass.period_at DESC LIMIT 1) AS anon_1 ON true
WHERE pipeline.is_enabled IS true ORDER BY anon_1.slug;
UPDATE pipeline_pass SET verdict='passed' WHERE pipeline_pass.id = :id;
