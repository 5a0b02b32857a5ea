\set tt random(0, 600)
SELECT "ops_sortie"."id", "ops_sortie"."state", "ops_sortie"."created" FROM "ops_sortie" WHERE (EXISTS(SELECT 1 AS "a" FROM "ops_sortielabel" U0 WHERE (U0."sortie_id" = ("ops_sortie"."id") AND U0."name" = 'timetable' AND U0."text" = ('tt-' || :tt)) LIMIT 1) AND EXISTS(SELECT 1 AS "a" FROM "ops_sortielabel" U0 WHERE (U0."sortie_id" = ("ops_sortie"."id") AND U0."name" = 'codebase' AND U0."text" = 'analytics') LIMIT 1)) ORDER BY "ops_sortie"."id" DESC LIMIT 5;
BEGIN;
INSERT INTO "ops_sortie" ("state", "created") VALUES ('queued', now()) RETURNING "ops_sortie"."id" \gset
INSERT INTO "ops_sortielabel" ("sortie_id", "name", "text") VALUES (:id, 'timetable', 'tt-' || :tt), (:id, 'codebase', 'analytics');
COMMIT;
UPDATE "ops_sortie" SET "state" = 'done' WHERE "ops_sortie"."id" = :id;
