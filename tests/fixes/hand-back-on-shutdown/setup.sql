-- A stopping worker hands back its errands by holder name, which has no index, so it reads the whole backlog of future work.
CREATE TABLE deferred_errands (id bigserial PRIMARY KEY, urgency integer NOT NULL DEFAULT 0, tries integer NOT NULL DEFAULT 0, recipe text NOT NULL, due_at timestamp(6) NOT NULL, held_since timestamp(6), held_by varchar, abandoned_at timestamp(6), updated_at timestamp(6) NOT NULL);
INSERT INTO deferred_errands (urgency, recipe, due_at, updated_at)
SELECT g % 3, 'RenewalReminder account=' || g || ' token=' || md5(g::text), timestamp '2090-01-01' + g * interval '1 minute', timestamp '2024-01-01' FROM generate_series(1, 100000) g;
UPDATE deferred_errands SET held_by = 'box-' || (100 + id / 2500), held_since = '2024-01-02', due_at = '2024-01-01' WHERE id % 2500 = 0;
CREATE INDEX index_deferred_errands_on_urgency_and_due_at ON deferred_errands (urgency, due_at);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
