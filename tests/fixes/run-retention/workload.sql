BEGIN;
INSERT INTO "public"."Invocation" ("slug","stage") VALUES ('task-3','CLOSED') RETURNING "public"."Invocation"."id" AS made \gset
INSERT INTO "public"."InvocationTry" ("invocationId","ordinal","result") VALUES (:made,1,'timeout'), (:made,2,'ok');
INSERT INTO "public"."ResumePoint" ("label","settledById") VALUES ('wait',:made);
COMMIT;
SELECT "public"."Invocation"."id" AS oldest FROM "public"."Invocation" WHERE "public"."Invocation"."stage" = 'CLOSED' ORDER BY "public"."Invocation"."openedAt" ASC LIMIT 1 OFFSET 0 \gset
DELETE FROM "public"."Invocation" WHERE ("public"."Invocation"."id" IN (:oldest) AND 1=1);
