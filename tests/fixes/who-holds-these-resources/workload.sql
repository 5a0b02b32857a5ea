\set mirror random(0, 6006)
\set remote random(0, 5002)
BEGIN;
SELECT "dispatch_chore"."id", "dispatch_chore"."stage", "dispatch_chore"."held_resources" FROM "dispatch_chore" WHERE ("dispatch_chore"."held_resources" && (ARRAY['/mirrors/' || :mirror, '/remotes/' || :remote])::text[] AND "dispatch_chore"."stage" IN ('pending', 'active', 'aborting') AND "dispatch_chore"."submitted" < STATEMENT_TIMESTAMP()) ORDER BY "dispatch_chore"."submitted" ASC;
INSERT INTO "dispatch_chore" ("callable", "stage", "held_resources", "submitted", "ended") VALUES ('mirror.tasks.sync_1', 'pending', (ARRAY['/mirrors/' || :mirror, '/remotes/' || :remote, 'read/realms/1'])::text[], STATEMENT_TIMESTAMP(), NULL) RETURNING "dispatch_chore"."id" \gset
COMMIT;
UPDATE "dispatch_chore" SET "stage" = 'done', "ended" = STATEMENT_TIMESTAMP() WHERE "dispatch_chore"."id" = (:id::bigint - 25000);
