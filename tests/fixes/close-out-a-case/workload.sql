\set print random(0, 11)
INSERT INTO "Cases" ("Blueprint", "OpenedUtc") VALUES ('downlink-' || :print, now()) RETURNING "Id" AS id \gset
BEGIN;
INSERT INTO "CaseSteps" ("CaseId", "ScopeRef", "Shape", "LeftUtc") VALUES (:id, 'case/' || :id, 'Start', now()), (:id, 'case/' || :id, 'Finish', now());
UPDATE "Cases" AS c SET "ClosedUtc" = now() WHERE c."Id" = :id AND c."ClosedUtc" IS NULL;
COMMIT;
SELECT c."Id", c."Verdict" FROM "Cases" AS c WHERE c."Id" = :id LIMIT 2;
