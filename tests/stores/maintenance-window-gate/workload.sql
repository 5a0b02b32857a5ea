\set m random(1, 720000)
INSERT INTO job(run_at) VALUES (timestamptz '2030-01-01 00:00+00' + :m::int * interval '1 min') RETURNING id, held;
