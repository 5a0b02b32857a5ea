\set job random(1, 7)
INSERT INTO "lineage_note" ("job_id","kind","dataset","body","noted") VALUES (:job,'VOLUME','warehouse.t3','{"rows": 12}',now()) RETURNING "id";
UPDATE "lineage_job" AS l0 SET "seen" = now() WHERE (l0."id" = :job);
SELECT l0."dataset", lower(l0."kind"), max(l0."noted"), count(l0."id") FROM "lineage_note" AS l0 WHERE (l0."job_id" = :job) AND ((l0."kind" ILIKE 'reads') OR (l0."kind" ILIKE 'writes')) GROUP BY l0."dataset", lower(l0."kind") ORDER BY l0."dataset", lower(l0."kind");
