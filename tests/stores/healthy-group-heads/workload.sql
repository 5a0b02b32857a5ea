\set group random(1, 40)
WITH RECURSIVE head AS (
  (SELECT group_no, seq, body FROM message ORDER BY group_no, seq LIMIT 1)
  UNION ALL
  SELECT m.* FROM head h, LATERAL (SELECT group_no, seq, body FROM message WHERE group_no > h.group_no ORDER BY group_no, seq LIMIT 1) m)
SELECT * FROM head;
BEGIN;
DELETE FROM message WHERE group_no = :group AND seq = (SELECT min(seq) FROM message WHERE group_no = :group);
INSERT INTO message (group_no) VALUES (:group);
COMMIT;
