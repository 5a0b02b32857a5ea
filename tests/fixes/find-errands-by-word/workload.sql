\set word random(500000, 502999)
\set ref random(500000, 599999)
INSERT INTO "public"."errands" ("outcome","handler","input","notes","tried_at") VALUES ('working','Shop.Errands.Kind3',jsonb_build_object('order', :ref::integer, 'action', 'ship'),'{}',localtimestamp) RETURNING "id" \gset
UPDATE "public"."errands" AS e0 SET "outcome" = 'finished' WHERE (e0."id" = :id);
SELECT e0."id", e0."handler", e0."input", e0."notes", e0."tried_at" FROM "public"."errands" AS e0 WHERE (e0."outcome" = 'finished') AND ((jsonb_to_tsvector('simple', e0."input", '["string","numeric"]') @@ websearch_to_tsquery('simple', :word)) OR (jsonb_to_tsvector('simple', e0."notes", '["string","numeric"]') @@ websearch_to_tsquery('simple', :word))) ORDER BY e0."tried_at" DESC LIMIT 20;
