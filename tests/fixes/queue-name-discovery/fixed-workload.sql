\set n random(0, 12)
INSERT INTO "pending_deliveries" ("mailbox", "weight", "created_at") VALUES ('tenant_' || :n, 2, LOCALTIMESTAMP) RETURNING "id";
WITH RECURSIVE hop AS (
  (SELECT mailbox FROM pending_deliveries ORDER BY mailbox LIMIT 1)
  UNION ALL
  SELECT (SELECT p.mailbox FROM pending_deliveries p WHERE p.mailbox > hop.mailbox ORDER BY p.mailbox LIMIT 1) FROM hop WHERE hop.mailbox IS NOT NULL)
SELECT mailbox FROM hop WHERE mailbox IS NOT NULL ORDER BY mailbox;
DELETE FROM "pending_deliveries" WHERE "pending_deliveries"."id" = (SELECT "pending_deliveries"."id" FROM "pending_deliveries" WHERE "pending_deliveries"."mailbox" = 'tenant_' || :n ORDER BY "pending_deliveries"."weight" ASC, "pending_deliveries"."id" ASC LIMIT 1 FOR UPDATE SKIP LOCKED);
