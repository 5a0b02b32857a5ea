\set h random(0, 29)
BEGIN;
INSERT INTO "public"."Invocation" ("handler","phase") VALUES ('handler-' || :h::int,'DONE') RETURNING "public"."Invocation"."id" \gset new_
INSERT INTO "public"."InvocationNote" ("invocationId","topic","body") VALUES (:new_id,'input','{}'), (:new_id,'output','{}');
COMMIT;
SELECT "public"."Invocation"."id" FROM "public"."Invocation" WHERE "public"."Invocation"."phase" = 'DONE' ORDER BY "public"."Invocation"."createdAt" ASC LIMIT 1 OFFSET 0 \gset old_
DELETE FROM "public"."Invocation" WHERE ("public"."Invocation"."id" IN (:old_id) AND 1=1);
