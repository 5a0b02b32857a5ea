\set track random(0, 2)
SELECT 'open' AS wanted \gset
INSERT INTO "ticks" ("track", "condition", "module") VALUES (:track, :wanted, 'Poller1') RETURNING "ticks"."id";
BEGIN;
SELECT "ticks"."id" AS picked FROM "ticks" WHERE (("ticks"."condition" = :wanted) AND ("ticks"."track" = :track)) ORDER BY "ticks"."id" ASC LIMIT 1 FOR UPDATE SKIP LOCKED \gset
UPDATE "ticks" SET "condition" = 'spent', "taken_at" = CURRENT_TIMESTAMP WHERE ("ticks"."id" = :picked);
COMMIT;
