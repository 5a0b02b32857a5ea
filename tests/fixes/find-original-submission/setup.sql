-- A recursive walk goes from output to input, and the only index on the links starts with the input, so each level reads every link.
CREATE TABLE parcel (parcel_id bigserial PRIMARY KEY, stage text NOT NULL, sender text, stored_at timestamptz NOT NULL);
CREATE TABLE parcel_link (input_id bigint NOT NULL, output_id bigint NOT NULL, linked_at timestamptz NOT NULL, PRIMARY KEY (input_id, output_id));
INSERT INTO parcel (stage, sender, stored_at)
SELECT (ARRAY['intake', 'convert', 'route', 'deliver'])[1 + g % 4], CASE WHEN g % 4 = 0 THEN 'lab-' || g % 211 END, timestamptz '2024-01-01 00:00+00' + g * interval '10 seconds' FROM generate_series(0, 63999) g;
INSERT INTO parcel_link SELECT parcel_id - 1, parcel_id, stored_at FROM parcel WHERE stage <> 'intake';
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
