\set channel random(0, 6)
INSERT INTO "envelopes" ("id","channel","bytes","createdAt") VALUES (DEFAULT,:channel,900,now()) RETURNING "id" \gset
INSERT INTO "pending_handoffs" ("id","envelopeId","tries") VALUES (DEFAULT,:id,0);
SELECT "envelope"."channel" AS "envelope.channel", count("Handoff"."id") AS "waiting", min("envelope"."createdAt") AS "oldest" FROM "pending_handoffs" AS "Handoff" INNER JOIN "envelopes" AS "envelope" ON "Handoff"."envelopeId" = "envelope"."id" WHERE "Handoff"."tries" < 5 GROUP BY "envelope"."channel";
DELETE FROM "pending_handoffs" WHERE "id" IN (SELECT "id" FROM "pending_handoffs" ORDER BY "id" LIMIT 1);
