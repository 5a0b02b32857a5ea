\set template random(1000, 3998)
\set other random(1000, 3998)
\set suffix random(100000, 999999)
\set old random(1, 9000)
INSERT INTO "shelved_runs" ("space","title","verdict","began_at","deleted_at") VALUES ('prod','etl-' || :other || '-' || :suffix,'Passed',now(),NULL) RETURNING "id";
UPDATE "shelved_runs" SET "deleted_at"=now() WHERE "shelved_runs"."id" = :old AND "shelved_runs"."deleted_at" IS NULL;
SELECT * FROM "shelved_runs" WHERE space = 'prod' AND title LIKE 'etl-' || :template || '-%' AND "shelved_runs"."deleted_at" IS NULL ORDER BY began_at desc LIMIT 25;
