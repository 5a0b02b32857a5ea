-- Expected: migration-blocks at line 2
CREATE INDEX "Task by body" ON "Task" ("Body");
