\set rank random(0, 1)
INSERT INTO "chores"."chore"("topic", "rank", "phase", "body") VALUES ('thumbnail', :rank, DEFAULT, '{"asset": 1}') RETURNING "id";
WITH "picked" AS (SELECT "c"."id" AS "c_id" FROM "chores"."chore" "c" WHERE "c"."phase" < 'taken' AND "c"."topic" LIKE 'thumbnail' AND "c"."notBefore" <= now() ORDER BY "c"."rank" DESC, "c"."addedAt" ASC, "c"."id" ASC LIMIT 1 FOR UPDATE SKIP LOCKED) UPDATE "chores"."chore" SET "phase" = 'taken', "takenAt" = now() FROM "picked" WHERE "id" = "picked"."c_id" RETURNING "id" \gset
UPDATE "chores"."chore" SET "phase" = 'done' WHERE "id" IN (:id);
