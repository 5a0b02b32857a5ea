-- Expected: passes
CREATE TABLE "Task 2" PARTITION OF "Task" FOR VALUES IN (2);
