-- The search box turns two JSON columns of every finished errand into text vectors, and neither vector is indexed.
CREATE TABLE errands (
  id bigserial PRIMARY KEY, outcome text NOT NULL, handler text NOT NULL,
  input jsonb NOT NULL, notes jsonb NOT NULL, tried_at timestamp NOT NULL);
INSERT INTO errands (outcome, handler, input, notes, tried_at)
SELECT CASE WHEN g % 12 = 0 THEN 'abandoned' ELSE 'finished' END, 'Shop.Errands.Kind' || g % 14,
       jsonb_build_object('order', 500000 + g % 3000, 'action', (ARRAY['ship', 'refund', 'invoice'])[1 + g % 3]),
       jsonb_build_object('origin', 500000 + (g * 7) % 3001), timestamp '2024-05-01' + g * interval '1 min'
FROM generate_series(1, 7000) g;
CREATE INDEX errands_outcome_handler_index ON errands (outcome, handler);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
