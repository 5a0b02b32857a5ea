\set i random(1, 148000)
\set t :i % 100
\set b 5000 + :t
INSERT INTO "submissions" ("tenant_no", "batch_no", "spec") VALUES (:t, :b, 'spec');
SELECT "submissions"."id", "submissions"."stop_asked" FROM "submissions" WHERE (((("submissions"."tenant_no" = :t) AND ("submissions"."batch_no" = :b)) AND ("submissions"."id" = ANY(ARRAY[:i + 0, :i + 100, :i + 200, :i + 300, :i + 400, :i + 500, :i + 600, :i + 700, :i + 800, :i + 900, :i + 1000, :i + 1100, :i + 1200, :i + 1300, :i + 1400, :i + 1500]))) AND ("submissions"."ended" = false));
UPDATE "submissions" SET "stop_asked" = true WHERE ("submissions"."id" = :i);
