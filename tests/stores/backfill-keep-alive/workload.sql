\set b random(1, 10)
SELECT name FROM backfill WHERE id = :b;
UPDATE backfill b SET active_at = now() FROM slice s WHERE s.backfill_id = b.id AND s.open AND b.id = :b;
