\set box random(1, 24)
\set account random(1, 100000)
INSERT INTO "deferred_errands" ("urgency", "recipe", "due_at", "updated_at") VALUES (0, 'Receipt account=' || :account, LOCALTIMESTAMP, LOCALTIMESTAMP) RETURNING "id" \gset
UPDATE "deferred_errands" SET "held_since" = LOCALTIMESTAMP, "held_by" = 'box-' || :box WHERE "deferred_errands"."id" = :id AND "deferred_errands"."held_by" IS NULL;
UPDATE "deferred_errands" SET "held_by" = NULL, "held_since" = NULL WHERE "deferred_errands"."held_by" = 'box-' || :box /*application='Billing',action='shutdown'*/;
SELECT "deferred_errands".* FROM "deferred_errands" WHERE "deferred_errands"."id" = :id LIMIT 1;
DELETE FROM "deferred_errands" WHERE "deferred_errands"."id" = :id;
