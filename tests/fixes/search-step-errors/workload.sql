\set n random(1, 10000)
INSERT INTO "Passes" ("Recipe", "OpenedOn") VALUES ('recipe 1', now()) RETURNING "Id" \gset
INSERT INTO "PassSteps" ("PassId", "Caption") VALUES (:Id, 'Pick ' || left(md5(:Id::int::text), 10));
SELECT '%' || left(md5(:n::text), 8) || '%' AS term \gset
SELECT p."Id", p."OpenedOn", p."Recipe"
FROM "Passes" AS p
WHERE p."Id" IN (
    SELECT p0."PassId"
    FROM "PassSteps" AS p0
    WHERE (p0."Caption" ILIKE :term) OR (p0."Fault" ILIKE :term)
)
ORDER BY p."OpenedOn" DESC
LIMIT 25;
