-- A chart of a few hours reads the whole append-only history, because the planned time has no index.
CREATE TABLE "work_attempts" (
  "id" bigserial PRIMARY KEY, "work_id" bigint NOT NULL, "worker_class" varchar NOT NULL, "lane" varchar NOT NULL,
  "planned_for" timestamp(6) NOT NULL, "elapsed" interval, "failure" text);
INSERT INTO "work_attempts" ("work_id", "worker_class", "lane", "planned_for", "elapsed", "failure")
SELECT g - (g % 40 = 0)::int, 'Reports::Kind' || g % 6 || 'Job', 'lane_' || g % 3, timestamp '2024-01-01' + g * interval '1 min',
       (g * 37 % 9000) * interval '1 ms', CASE WHEN g % 40 = 39 THEN 'timed out' END
FROM generate_series(1, 140000) g;
CREATE INDEX "index_work_attempts_on_work_id_and_planned_for" ON "work_attempts" ("work_id", "planned_for");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
