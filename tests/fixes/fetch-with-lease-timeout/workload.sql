\set c random(1, 3)
INSERT INTO "bg"."WorkItems" ("Channel", "TaskId") VALUES ((ARRAY['billing','default','mail'])[:c], nextval('bg."TaskIds"'));
UPDATE "bg"."WorkItems" SET "LeasedAt" = NOW(), "Revision" = "Revision" + 1
WHERE "Id" = (
    SELECT w."Id" FROM "bg"."WorkItems" AS w
    WHERE w."Channel" = ANY ('{billing,default,mail}'::text[]) AND (w."LeasedAt" IS NULL OR w."LeasedAt" < NOW() + INTERVAL '-20 minutes')
    ORDER BY w."LeasedAt" NULLS FIRST, w."Channel", w."TaskId"
    LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING "Id" AS "item", "TaskId", "Channel" \gset
DELETE FROM "bg"."WorkItems" WHERE "Id" = :item AND "LeasedAt" IS NOT NULL;
