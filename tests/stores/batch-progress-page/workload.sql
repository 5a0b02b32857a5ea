\set b random(1, 5000)
\set i random(1, 16)
\set o :b % 1000
UPDATE batch_item SET finished = NOT finished, tries = tries + 1 WHERE batch_no = :b AND item_no = :i;
SELECT batch_no, title, items, finished, tries FROM batch_progress WHERE owner_no = :o;
