\set page random(1, 28000)
\set fresh random(100000, 900000000)
BEGIN;
SELECT e0."id", e0."phase", e0."input", e0."added_at" FROM "errands" AS e0
WHERE (e0."phase" = ANY('{waiting,running,done}')) AND (e0."handler" = 'Site.CheckPage') AND (e0."input" @> jsonb_build_object('page_id', :page::integer));
INSERT INTO "errands" ("lane","handler","phase","input","added_at") VALUES ('crawl','Site.CheckPage','waiting',jsonb_build_object('page_id', :fresh::integer, 'site_id', 7, 'depth', 1),LOCALTIMESTAMP) RETURNING "id";
COMMIT;
UPDATE "errands" AS e0 SET "phase" = 'done', "tries" = e0."tries" + 1 WHERE (e0."id" = :page);
