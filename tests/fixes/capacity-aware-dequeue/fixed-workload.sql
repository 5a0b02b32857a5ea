\set handler random(4, 16)
\set importance random(0, 2)
INSERT INTO "relay_message" ("handler_id", "importance", "situation", "blob") VALUES (:handler, :importance, 'lined_up', 'payload') RETURNING "relay_message"."id";
SELECT m."id" AS "picked" FROM "relay_handler" h CROSS JOIN LATERAL (SELECT U0."id", U0."importance" FROM "relay_message" U0 WHERE U0."handler_id" = h."id" AND U0."situation" = 'lined_up' ORDER BY U0."importance" DESC, U0."id" ASC LIMIT 1) m WHERE h."in_flight" < h."ceiling" ORDER BY m."importance" DESC, m."id" ASC LIMIT 1 \gset
UPDATE "relay_message" SET "situation" = 'taken' WHERE "relay_message"."id" = :picked;
DELETE FROM "relay_message" WHERE "relay_message"."id" IN (:picked);
