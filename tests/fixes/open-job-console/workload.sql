\set viewed random(44, 59)
\set live random(56, 59)
\set item random(1, 1000000)
INSERT INTO "ConsoleLines" ("KeepUntil", "Offset", "StreamKey", "Text")
VALUES (now() + INTERVAL '1 day', 800, 'out-' || :live, 'processed item ' || :item)
RETURNING "Id";
SELECT t."Id", t."Offset", t."Text"
FROM (
    SELECT c."Id", c."Offset", c."Text"
    FROM "ConsoleLines" AS c
    WHERE c."StreamKey" = 'out-' || :viewed AND (c."KeepUntil" IS NULL OR c."KeepUntil" > now())
    ORDER BY c."Id"
    LIMIT 10 OFFSET 0
) AS t
ORDER BY t."Id";
