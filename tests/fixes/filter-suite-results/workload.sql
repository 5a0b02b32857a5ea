\set nightly random(1, 10)
\set suite random(11, 1210)
INSERT INTO "suite_results" ("suite_no","outcome","created_at","deleted_at") VALUES (:nightly,'running',now(),NULL) RETURNING "id" \gset
UPDATE "suite_results" SET "outcome"='passed',"elapsed_ms"=1200 WHERE "suite_results"."deleted_at" IS NULL AND "id" = :id;
SELECT * FROM "suite_results" WHERE (COALESCE(:suite::integer, 0) = 0 OR suite_no = :suite::integer) AND "suite_results"."deleted_at" IS NULL ORDER BY id DESC LIMIT 20;
