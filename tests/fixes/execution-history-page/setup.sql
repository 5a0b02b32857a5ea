-- The history page sorts on the first non-null of two timestamps, which no index supplies, so it reads and sorts every live execution.
CREATE TABLE "automation" ("id" integer PRIMARY KEY, "title" varchar(128) NOT NULL, "spaceId" integer NOT NULL);
CREATE TABLE "automation_pass" ("id" serial PRIMARY KEY, "automationId" integer NOT NULL, "outcome" varchar(16) NOT NULL,
  "origin" varchar(16) NOT NULL, "queuedOn" timestamptz(3) NOT NULL DEFAULT now(), "begunOn" timestamptz(3), "endedOn" timestamptz(3), "binnedOn" timestamptz(3));
INSERT INTO "automation" SELECT g, 'Sync ' || g, 1 + g % 3 FROM generate_series(1, 90) g;
INSERT INTO "automation_pass" ("automationId", "outcome", "origin", "queuedOn", "begunOn", "endedOn", "binnedOn")
SELECT 1 + g * 7 % 90, CASE WHEN g % 41 = 0 THEN 'aborted' WHEN g % 13 = 0 THEN 'broken' ELSE 'ok' END, (ARRAY['hook','timer','manual','hook'])[1 + g % 4], t,
  CASE WHEN g % 41 <> 0 THEN t + g % 50 * interval '1 second' END, t + interval '70 seconds', CASE WHEN g % 17 = 0 THEN t + interval '1 day' END
FROM generate_series(1, 80000) g, LATERAL (SELECT timestamptz '2024-01-01 UTC' + g * interval '20 seconds' AS t) x;
ALTER TABLE "automation_pass" ADD FOREIGN KEY ("automationId") REFERENCES "automation" ON DELETE CASCADE;
CREATE INDEX "IDX_5c1e07ab" ON "automation_pass" ("automationId", "begunOn");
CREATE INDEX "IDX_91d3f6c2" ON "automation_pass" ("binnedOn");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
