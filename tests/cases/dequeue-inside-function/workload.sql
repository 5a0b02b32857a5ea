\set nice random(0, 4)
INSERT INTO chore (niceness) VALUES (:nice);
SELECT take_chore('worker-' || :client_id) AS taken \gset
SELECT finish_chore(:taken);
