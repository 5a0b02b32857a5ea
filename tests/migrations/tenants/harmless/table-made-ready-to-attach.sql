-- Expected: passes
CREATE TABLE "Task 3" (LIKE "Task" INCLUDING DEFAULTS);
INSERT INTO "Task 3" SELECT -n, 3, 'old-' || n FROM generate_series(1, 300) n;
ALTER TABLE "Task 3" ADD CHECK ("Tenant" = 3);
CREATE INDEX ON "Task 3" ("Key");
