\set parent 10 * random(0, 1199)
\set fresh random(20000, 900000)
INSERT INTO "FlowSteps" ("id","status","context","createdAt","updatedAt") VALUES (DEFAULT,'waiting',jsonb_build_object('flow', 'f' || :fresh, 'step', 's0'),now(),now()) RETURNING "id" \gset
UPDATE "FlowSteps" SET "status"='done',"updatedAt"=now() WHERE ("deletedAt" IS NULL AND "id" = :id::integer - 1000);
SELECT ("FlowStep"."context"#>>'{flow}') AS "flow", COUNT("id") AS "steps", BOOL_OR("status" = 'failed') AS "anyFailed", MAX("updatedAt") AS "lastChange" FROM "FlowSteps" AS "FlowStep" WHERE ("FlowStep"."deletedAt" IS NULL AND (("FlowStep"."context"#>>'{parent,flow}') = 'f' || :parent)) GROUP BY "flow" ORDER BY "flow" ASC;
