\set a random(1, 3000)
\set cpus random(0, 64)
\set turn random(1, 100)
UPDATE fleet.agent SET heard_at = now(), busy_cpus = :cpus WHERE agent_id = :a;
\if :turn = 1
SELECT agent_id, address FROM fleet.agent WHERE heard_at < timestamptz '2024-01-01';
\endif
