-- A queue that is partitioned by tenant, with names that need quotes.
CREATE TABLE "Task" (
  "Id"     bigint NOT NULL,
  "Tenant" int NOT NULL,
  "Key"    text NOT NULL,
  "Tries"  int NOT NULL DEFAULT 0,
  "Body"   text NOT NULL DEFAULT repeat('b', 60),
  PRIMARY KEY ("Id", "Tenant")
) PARTITION BY LIST ("Tenant");
CREATE TABLE "Task 0" PARTITION OF "Task" FOR VALUES IN (0) WITH (fillfactor = 80);
CREATE TABLE "Task 1" PARTITION OF "Task" FOR VALUES IN (1) WITH (fillfactor = 80);
INSERT INTO "Task" SELECT n, n % 2, 'key-' || n FROM generate_series(1, 5000) n;
CREATE INDEX "Task by key" ON "Task" ("Key");
VACUUM ANALYZE;
