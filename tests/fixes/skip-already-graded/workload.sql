\set seen random(1, 26999)
\set rubric random(0, 2)
\set fresh random(100000, 999999999)
SELECT "public"."GradingJob"."id", "public"."GradingJob"."phase"::text FROM "public"."GradingJob" WHERE ("public"."GradingJob"."workspaceId" = 'ws_main' AND "public"."GradingJob"."rubricId" = ('rb_' || :rubric) AND "public"."GradingJob"."transcriptId" = ('tr_' || :seen) AND "public"."GradingJob"."turnId" IS NULL AND "public"."GradingJob"."sampleId" IS NULL) OFFSET 0;
INSERT INTO "public"."GradingJob" ("id","workspaceId","rubricId","transcriptId","phase","updatedAt") VALUES (gen_random_uuid()::text,'ws_main','rb_' || :rubric,'tr_' || :fresh,CAST('WAITING'::text AS "public"."GradingPhase"),LOCALTIMESTAMP) RETURNING "public"."GradingJob"."id" \gset
UPDATE "public"."GradingJob" SET "phase" = CAST('DONE'::text AS "public"."GradingPhase"), "updatedAt" = LOCALTIMESTAMP WHERE ("public"."GradingJob"."id" = :id AND 1=1);
