\set p random(1, 49)
INSERT INTO pipeline_pass (slug, period_at, origin, verdict) VALUES ('pipeline_' || :p::INTEGER, clock_timestamp(), 'timed', 'running') RETURNING pipeline_pass.id \gset
SELECT pipeline_pass.slug, pipeline_pass.id, pipeline_pass.period_at, pipeline_pass.verdict
FROM pipeline_pass, (SELECT pipeline_pass.slug AS slug, max(pipeline_pass.period_at) AS newest
FROM pipeline_pass JOIN pipeline ON pipeline.slug = pipeline_pass.slug
WHERE pipeline.is_enabled IS true AND (pipeline_pass.origin = 'timed' OR pipeline_pass.origin = 'catch_up') GROUP BY pipeline_pass.slug) AS anon_1
WHERE pipeline_pass.slug = anon_1.slug AND pipeline_pass.period_at = anon_1.newest ORDER BY pipeline_pass.slug;
UPDATE pipeline_pass SET verdict='passed' WHERE pipeline_pass.id = :id;
