\set team random(0, 5)
INSERT INTO "ShelvedFlows" ("id","realm","title","ending","launchedAt","manifest") VALUES (DEFAULT,'team' || :team,'adhoc','Passed',now(),'{"meta":{"tags":{"cron":"none"}},"nodes":[' || repeat('{"n":"step","ok":"yes","t":[1,2,3]},', 42) || '{}],"report":{"progress":"43/43"}}') RETURNING "id";
SELECT "Shelved"."id", "Shelved"."title", "Shelved"."launchedAt", CAST("Shelved"."manifest" AS JSON)->'meta'->>'tags' AS "tags", CAST("Shelved"."manifest" AS JSON)->'report'->>'progress' AS "progress" FROM "ShelvedFlows" AS "Shelved" WHERE "Shelved"."realm" = 'team' || :team ORDER BY "Shelved"."launchedAt" DESC, "Shelved"."id" DESC LIMIT 20;
DELETE FROM "ShelvedFlows" WHERE "id" IN (SELECT "id" FROM "ShelvedFlows" ORDER BY "id" LIMIT 1);
