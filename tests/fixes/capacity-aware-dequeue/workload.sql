\set handler random(4, 16)
\set importance random(0, 2)
INSERT INTO "relay_message" ("handler_id", "importance", "situation", "blob") VALUES (:handler, :importance, 'lined_up', 'payload') RETURNING "relay_message"."id";
SELECT "relay_message"."id" AS "picked" FROM "relay_message" INNER JOIN "relay_handler" ON ("relay_message"."handler_id" = "relay_handler"."id") WHERE ("relay_handler"."in_flight" < ("relay_handler"."ceiling") AND "relay_message"."situation" = 'lined_up') ORDER BY "relay_message"."importance" DESC, "relay_message"."id" ASC LIMIT 1 \gset
UPDATE "relay_message" SET "situation" = 'taken' WHERE "relay_message"."id" = :picked;
DELETE FROM "relay_message" WHERE "relay_message"."id" IN (:picked);
