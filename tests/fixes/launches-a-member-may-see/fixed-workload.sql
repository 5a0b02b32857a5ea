\set member random(1, 2000)
\set blueprint random(1, 7993)
INSERT INTO "ops_launch" ("blueprint_id", "fleet_id", "started_by_id", "standing", "closed") VALUES (:blueprint, NULL, :member, 'going', NULL) RETURNING "ops_launch"."id" \gset
UPDATE "ops_launch" SET "standing" = 'clean', "closed" = STATEMENT_TIMESTAMP() WHERE "ops_launch"."id" = :id;
SELECT "ops_launch"."id", "ops_launch"."blueprint_id", "ops_launch"."standing", "ops_launch"."closed" FROM "ops_launch" WHERE "ops_launch"."id" IN ((SELECT V0."id" FROM "ops_launch" V0 WHERE V0."blueprint_id" IN (SELECT U0."blueprint_id" FROM "ops_blueprintgrant" U0 WHERE U0."member_id" = :member)) UNION (SELECT V0."id" FROM "ops_launch" V0 WHERE V0."fleet_id" IN (SELECT U0."fleet_id" FROM "ops_fleetgrant" U0 WHERE U0."member_id" = :member)) UNION (SELECT V0."id" FROM "ops_launch" V0 WHERE V0."started_by_id" = :member)) ORDER BY "ops_launch"."closed" DESC, "ops_launch"."id" DESC LIMIT 20;
