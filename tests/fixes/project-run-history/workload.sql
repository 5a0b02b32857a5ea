\set a random(1, 80)
\set space random(1, 4)
INSERT INTO "public"."automation_run"("automationId", "outcome", "source", "queuedAt") VALUES (:a, 'new', 'webhook', DEFAULT) RETURNING "id" \gset
UPDATE "public"."automation_run" SET "outcome" = 'ok', "beganAt" = CURRENT_TIMESTAMP, "endedAt" = CURRENT_TIMESTAMP WHERE "id" = :id;
SELECT "run"."id" AS "run_id", "run"."outcome" AS "run_outcome", "run"."beganAt" AS "run_beganAt", "run"."endedAt" AS "run_endedAt", "automation"."title" AS "automation_title"
FROM "public"."automation_run" "run" INNER JOIN "public"."automation" "automation" ON "automation"."id"="run"."automationId"
WHERE ( "automation"."spaceId" = :space AND "run"."outcome" IN ('ok', 'failed', 'aborted') ) AND ( "run"."removedAt" IS NULL )
ORDER BY COALESCE("run"."beganAt", "run"."queuedAt") DESC, "run"."id" DESC LIMIT 20;
