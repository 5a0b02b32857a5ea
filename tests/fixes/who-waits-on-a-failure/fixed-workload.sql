\set root 4 * random(0, 3999) + 1
BEGIN;
UPDATE work_order SET status = 'failed', failures = failures + 1, touched = now() WHERE order_no = :root;
WITH RECURSIVE fallout AS (
    SELECT w.blocker_no AS origin_no, w.waiter_no FROM waits_for w WHERE w.blocker_no = :root
    UNION ALL
    SELECT f.origin_no, w.waiter_no FROM fallout f JOIN waits_for w ON w.blocker_no = f.waiter_no
)
SELECT DISTINCT o.order_no, o.status FROM fallout f JOIN work_order o ON o.order_no = f.waiter_no WHERE f.origin_no = :root ORDER BY o.order_no;
COMMIT;
INSERT INTO work_order (status, touched) VALUES ('active', now());
UPDATE work_order SET status = 'active', touched = now() WHERE order_no = :root;
