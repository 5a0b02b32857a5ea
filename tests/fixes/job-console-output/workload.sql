\set job random(65, 79)
SELECT 'tty-' || :job AS stream \gset
INSERT INTO backstage."StreamEntries" ("Content", "DropAfter", "Stream", "Weight") VALUES ('step ' || gen_random_uuid(), NULL, :stream, 2000) RETURNING "Id" AS line \gset
SELECT s."Content" FROM backstage."StreamEntries" AS s WHERE s."Stream" = :stream ORDER BY s."Id" LIMIT 1 OFFSET 0;
UPDATE backstage."StreamEntries" SET "DropAfter" = now() + INTERVAL '1 days' WHERE "Id" = :line;
