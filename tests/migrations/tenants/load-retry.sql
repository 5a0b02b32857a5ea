\set n random(1, 5000)
SELECT "Id", "Tries" FROM "Task" WHERE "Key" = 'key-' || :n::int;
UPDATE "Task" SET "Tries" = "Tries" + 1 WHERE "Id" = :n AND "Tenant" = :n::int % 2;
