\set c random(1, 330)
\set ms random(1, 900)
BEGIN;
INSERT INTO "job_attempts" ("job_class_id", "took_ms", "created_at") VALUES (:c, :ms, CURRENT_TIMESTAMP) RETURNING "id";
UPDATE "job_classes" SET "last_seen_at" = CURRENT_TIMESTAMP WHERE "job_classes"."id" = :c;
COMMIT;
SELECT "job_classes"."id", "job_classes"."title" FROM "job_classes" WHERE "job_classes"."retired" = TRUE AND "job_classes"."id" NOT IN (SELECT "job_attempts"."job_class_id" FROM "job_attempts") ORDER BY "job_classes"."id" ASC;
