-- The history page orders by the start time or else the creation time, an expression that no index holds.
CREATE TABLE automation (id int PRIMARY KEY, title varchar(128) NOT NULL, "spaceId" int NOT NULL);
INSERT INTO automation SELECT g, 'Automation ' || g, 1 + g % 4 FROM generate_series(1, 80) g;
CREATE TABLE automation_run (id serial PRIMARY KEY, "automationId" int NOT NULL, outcome varchar(16) NOT NULL, source varchar(16) NOT NULL, "queuedAt" timestamptz(3) NOT NULL DEFAULT now(), "beganAt" timestamptz(3), "endedAt" timestamptz(3), "removedAt" timestamptz(3));
INSERT INTO automation_run ("automationId", outcome, source, "queuedAt", "beganAt", "endedAt", "removedAt")
SELECT 1 + g * 7 % 80, CASE WHEN g % 41 = 0 THEN 'aborted' WHEN g % 13 = 0 THEN 'failed' ELSE 'ok' END, 'webhook', t,
       CASE WHEN g % 41 <> 0 THEN t + g % 90 * interval '1 second' END, t + interval '2 minutes', CASE WHEN g % 53 = 0 THEN t + interval '1 hour' END
FROM generate_series(1, 90000) g, LATERAL (SELECT timestamptz '2024-01-01' + g * interval '20 seconds' AS t) x;
ALTER TABLE automation_run ADD FOREIGN KEY ("automationId") REFERENCES automation;
CREATE INDEX "IDX_run_automation" ON automation_run ("automationId", id);
CREATE INDEX "IDX_run_began" ON automation_run ("beganAt");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
