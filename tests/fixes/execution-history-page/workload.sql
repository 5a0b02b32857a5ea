\set automation random(1, 90)
\set space random(1, 3)
INSERT INTO "automation_pass"("automationId", "outcome", "origin", "queuedOn") VALUES (:automation, 'fresh', 'hook', DEFAULT) RETURNING "id" AS pass \gset
UPDATE "automation_pass" SET "outcome" = 'active', "begunOn" = CURRENT_TIMESTAMP WHERE "id" IN (:pass);
SELECT "pass"."id" AS "pass_id", "pass"."outcome" AS "pass_outcome", "pass"."begunOn" AS "pass_begunOn", "pass"."endedOn" AS "pass_endedOn", "automation"."title" AS "automation_title"
FROM "public"."automation_pass" "pass" INNER JOIN "public"."automation" "automation" ON "automation"."id"="pass"."automationId"
WHERE ( "automation"."spaceId" = :space AND "pass"."outcome" IN ('ok', 'broken', 'aborted') ) AND ( "pass"."binnedOn" IS NULL )
ORDER BY COALESCE("pass"."begunOn", "pass"."queuedOn") DESC, "pass"."id" DESC LIMIT 20;
UPDATE "automation_pass" SET "outcome" = 'ok', "endedOn" = CURRENT_TIMESTAMP WHERE "id" IN (:pass);
