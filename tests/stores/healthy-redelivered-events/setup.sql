-- An INSERT spends over a hundred buffers and hardly ever adds a row, but each of the 40 events that a broker delivers gets one probe, which is what makes delivery idempotent.
CREATE TABLE inbox(event_id bigint PRIMARY KEY, received_at timestamptz NOT NULL DEFAULT now());
INSERT INTO inbox SELECT g FROM generate_series(1,150000) g WHERE g%97<>0;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
