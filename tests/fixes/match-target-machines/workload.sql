\set n random(0, 29999)
\set m random(1, 60000)
INSERT INTO "fleet_play" ("result", "created") VALUES ('running', STATEMENT_TIMESTAMP()) RETURNING "fleet_play"."id" \gset
SELECT "fleet_machine"."id", "fleet_machine"."roster_id", LOWER("fleet_machine"."hostname") AS "folded" FROM "fleet_machine" WHERE ("fleet_machine"."active" AND LOWER("fleet_machine"."hostname") = ('node-' || :n::int || '.example.test')) ORDER BY "fleet_machine"."roster_id" ASC;
UPDATE "fleet_machine" SET "last_play_id" = :id WHERE "fleet_machine"."id" = :m;
UPDATE "fleet_play" SET "result" = 'passed' WHERE "fleet_play"."id" = :id;
