\set n random(0, 12)
INSERT INTO "pending_deliveries" ("mailbox", "weight", "created_at") VALUES ('tenant_' || :n, 2, LOCALTIMESTAMP) RETURNING "id";
SELECT DISTINCT "pending_deliveries"."mailbox" FROM "pending_deliveries" ORDER BY "pending_deliveries"."mailbox" ASC;
DELETE FROM "pending_deliveries" WHERE "pending_deliveries"."id" = (SELECT "pending_deliveries"."id" FROM "pending_deliveries" WHERE "pending_deliveries"."mailbox" = 'tenant_' || :n ORDER BY "pending_deliveries"."weight" ASC, "pending_deliveries"."id" ASC LIMIT 1 FOR UPDATE SKIP LOCKED);
