-- Archived runs are filtered by the start of their name, which an ordinary index under a linguistic collation cannot serve.
CREATE TABLE "shelved_runs" (
  "id" bigserial PRIMARY KEY, "space" text NOT NULL, "title" text COLLATE "en-x-icu" NOT NULL, "verdict" text NOT NULL,
  "began_at" timestamptz NOT NULL, "deleted_at" timestamptz);
INSERT INTO "shelved_runs" ("space", "title", "verdict", "began_at")
SELECT CASE WHEN g % 10 = 0 THEN 'staging' ELSE 'prod' END, 'etl-' || 1000 + g % 2999 || '-' || left(md5(g::text), 6),
       CASE WHEN g % 17 = 0 THEN 'Failed' ELSE 'Passed' END, timestamptz '2024-01-01+00' + g * interval '90 s'
FROM generate_series(1, 90000) g;
CREATE INDEX "idx_shelved_runs_title" ON "shelved_runs" ("title");
CREATE INDEX "idx_shelved_runs_deleted_at" ON "shelved_runs" ("deleted_at");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
