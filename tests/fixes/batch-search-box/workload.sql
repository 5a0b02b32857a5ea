\set n random(0, 8999)
\set other random(10000, 9000000)
INSERT INTO "submissions" ("caption","fleet","container","standing","touched_at","deleted_at") VALUES ('ingest-' || left(md5(:other::text), 10),'fleet2','img/base4','running',now(),NULL) RETURNING "id" AS made \gset
SELECT '%' || left(md5(:n::text), 8) || '%' AS needle \gset
SELECT * FROM "submissions" WHERE (caption || ' ' || fleet || ' ' || container) LIKE :needle AND "submissions"."deleted_at" IS NULL ORDER BY touched_at desc,id desc LIMIT 50;
UPDATE "submissions" SET "standing"='passed',"touched_at"=now() WHERE "submissions"."deleted_at" IS NULL AND "id" = :made;
