-- Gauges of open tickets are FILTER aggregates with no WHERE clause, so they read all finished history and not the index on the state.
CREATE TYPE ticket_state AS ENUM ('idle', 'busy', 'broken', 'closed');
CREATE TABLE tickets (id bigserial PRIMARY KEY, action text NOT NULL, state ticket_state NOT NULL DEFAULT 'idle', hold_until timestamptz NOT NULL DEFAULT now(), lapses timestamptz, hand integer, args jsonb NOT NULL DEFAULT '[]');
CREATE TABLE hands (id integer PRIMARY KEY, pinged timestamptz NOT NULL);
INSERT INTO hands SELECT g, '2024-01-01' FROM generate_series(1, 12) g;
INSERT INTO tickets (action, state, hold_until, hand, args)
SELECT 'action_' || g % 14, (CASE WHEN g > 109750 THEN 'idle' WHEN g > 109720 THEN 'busy' WHEN g % 1500 = 0 THEN 'broken' ELSE 'closed' END)::ticket_state, CASE WHEN g > 109950 THEN timestamptz '2090-01-01' ELSE timestamptz '2024-01-01 00:00+00' + g * interval '1 second' END, CASE WHEN g <= 109750 THEN 1 + g % 12 END, jsonb_build_array(g) FROM generate_series(1, 110000) g;
CREATE INDEX tickets_state_id ON tickets (state, id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
