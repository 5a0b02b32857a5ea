-- The claim walks the queue in priority order, past the whole backlog of handlers that have no free slot.
CREATE TABLE "Handlers" ("name" varchar(255) PRIMARY KEY, "freeSlots" int NOT NULL);
INSERT INTO "Handlers" SELECT 'handler' || g, CASE WHEN g <= 2 THEN 0 ELSE 4 END FROM generate_series(1, 12) g;
CREATE TABLE "Tickets" ("id" serial PRIMARY KEY, "handlerName" varchar(255) NOT NULL, "urgency" int NOT NULL, "stage" varchar(16) NOT NULL, "input" text, "updatedAt" timestamptz NOT NULL DEFAULT now());
INSERT INTO "Tickets" ("handlerName", "urgency", "stage", "input")
SELECT 'handler' || CASE WHEN g % 20 = 0 THEN 3 + g / 20 % 10 ELSE 1 + g % 2 END, CASE WHEN g % 20 = 0 THEN g % 3 ELSE 5 END, 'open', md5(g::text) FROM generate_series(1, 35000) g;
CREATE INDEX tickets_urgency_id ON "Tickets" ("urgency" DESC, "id") WHERE "stage" = 'open';
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
