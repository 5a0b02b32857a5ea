\set after_no random(60000, 130000)
\set after_ms 1700000000000 + (:after_no / 3) * 250
SELECT activity_no, logged_ms, process_no, element, outcome FROM activity
 WHERE logged_ms > :after_ms OR (logged_ms = :after_ms AND activity_no > :after_no)
 ORDER BY logged_ms, activity_no LIMIT 50;
INSERT INTO activity (logged_ms, process_no, element, outcome) VALUES (extract(epoch FROM now()) * 1000, :after_no, 'service-task-1', 'completed');
