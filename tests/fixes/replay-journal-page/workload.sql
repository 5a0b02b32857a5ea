\set journal random(1, 2)
\set batch random(10000, 18000)
\set write random(0, 2)
BEGIN;
UPDATE "journal_heads" SET "next_batch" = ("journal_heads"."next_batch" + 1) WHERE ("journal_heads"."journal_id" = :journal) RETURNING "journal_heads"."next_batch" \gset
INSERT INTO "journal_entries" ("journal_id", "batch_no", "write_no", "codec", "blob") VALUES (:journal, :next_batch, 0, 'proto', decode('0a0b0c', 'hex'));
COMMIT;
SELECT "journal_entries"."batch_no", "journal_entries"."write_no", "journal_entries"."codec", "journal_entries"."blob" FROM "journal_entries" WHERE (("journal_entries"."journal_id" = :journal) AND ((("journal_entries"."batch_no" = :batch) AND ("journal_entries"."write_no" > :write)) OR ("journal_entries"."batch_no" > :batch))) ORDER BY "journal_entries"."batch_no" ASC, "journal_entries"."write_no" ASC LIMIT 50;
