-- A view takes 24 fields from one large jsonb value, which is fetched and unpacked anew for each field.
CREATE TABLE deployments(id int PRIMARY KEY,spec jsonb);
INSERT INTO deployments SELECT g,(SELECT jsonb_object_agg('o'||i,CASE WHEN i<25 THEN i::text ELSE repeat(md5((g*i)::text),3) END) FROM generate_series(1,1500) i) FROM generate_series(1,30) g;
CREATE VIEW run_options AS SELECT id,spec->>'o1' AS o1,spec->>'o2' AS o2,spec->>'o3' AS o3,spec->>'o4' AS o4,spec->>'o5' AS o5,spec->>'o6' AS o6,spec->>'o7' AS o7,spec->>'o8' AS o8,spec->>'o9' AS o9,spec->>'o10' AS o10,spec->>'o11' AS o11,spec->>'o12' AS o12,spec->>'o13' AS o13,spec->>'o14' AS o14,spec->>'o15' AS o15,spec->>'o16' AS o16,spec->>'o17' AS o17,spec->>'o18' AS o18,spec->>'o19' AS o19,spec->>'o20' AS o20,spec->>'o21' AS o21,spec->>'o22' AS o22,spec->>'o23' AS o23,spec->>'o24' AS o24 FROM deployments;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
