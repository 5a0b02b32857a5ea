\set holder random(1, 8)
INSERT INTO "chores" ("channel", "urgency", "klass", "due_at", "created_at") VALUES ('mailers', 0, 'ReceiptJob', LOCALTIMESTAMP, LOCALTIMESTAMP) RETURNING "id";
BEGIN;
SELECT "chores"."id" AS picked FROM "chores" WHERE "chores"."id" IN (WITH "candidates" AS MATERIALIZED (SELECT "chores"."id" FROM "chores" WHERE "chores"."channel" = 'mailers' AND "chores"."closed_at" IS NULL AND "chores"."holder_id" IS NULL AND ("chores"."due_at" <= LOCALTIMESTAMP) ORDER BY urgency ASC NULLS LAST, "chores"."created_at" ASC LIMIT 10) SELECT "candidates"."id" FROM "candidates" WHERE pg_try_advisory_xact_lock("candidates"."id") LIMIT 1) \gset
UPDATE "chores" SET "holder_id" = :holder WHERE "chores"."id" = :picked;
COMMIT;
UPDATE "chores" SET "closed_at" = LOCALTIMESTAMP, "holder_id" = NULL WHERE "chores"."id" = :picked;
