\set acct random(0, 8999)
INSERT INTO chores (lane, mutex) VALUES ('sync', 'account-' || :acct::int);
SELECT take_chore(ARRAY['sync']) AS taken \gset
UPDATE chores SET stage = 'finished' WHERE chore_no = :taken;
