-- The archive list parses the JSON manifest of every matching workflow before it sorts them and keeps one page.
CREATE TABLE "ShelvedFlows" ("id" serial PRIMARY KEY, "realm" varchar(63) NOT NULL, "title" varchar(255) NOT NULL, "ending" varchar(25) NOT NULL, "launchedAt" timestamptz NOT NULL, "manifest" text NOT NULL);
INSERT INTO "ShelvedFlows" ("realm", "title", "ending", "launchedAt", "manifest")
SELECT 'team' || g % 6, 'nightly-' || g, 'Passed', timestamptz '2024-01-01 UTC' + g * interval '7 minutes',
  '{"meta":{"tags":{"cron":"c' || g % 17 || '"}},"nodes":[' || repeat('{"n":"step","ok":"yes","t":[1,2,3]},', 42) || '{}],"report":{"progress":"' || g % 43 || '/43"}}' FROM generate_series(1, 2700) g;
CREATE INDEX shelved_flows_realm ON "ShelvedFlows" ("realm");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
