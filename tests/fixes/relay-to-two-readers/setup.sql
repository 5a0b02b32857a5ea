-- Each of two readers polls a shared message table for rows that lack its own flag, and walks all the delivered ones first.
CREATE TYPE channel_kind AS ENUM ('RUN', 'TASK_RESULT', 'LOG_LINE', 'METRIC');
CREATE TABLE "relay" (
  "position" bigserial PRIMARY KEY, "channel" channel_kind NOT NULL, "subject" varchar(120) NOT NULL, "body" jsonb NOT NULL,
  "seen_by_driver" boolean NOT NULL DEFAULT false, "seen_by_archiver" boolean NOT NULL DEFAULT false, "touched" timestamptz);
INSERT INTO "relay" ("channel", "subject", "body", "seen_by_driver", "seen_by_archiver")
SELECT (enum_range(NULL::channel_kind))[1 + g % 4], 'run-' || g / 8, jsonb_build_object('seq', g, 'trace', md5(g::text)),
       g % 4 < 2 AND g <= 99900, g % 4 >= 2 AND g <= 99800
FROM generate_series(1, 100000) g;
CREATE INDEX "relay_channel_subject" ON "relay" ("channel", "subject");
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
