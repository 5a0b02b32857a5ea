\set fresh random(30000, 2000000000)
\set asked random(0, 29999)
\set days :asked / 500
INSERT INTO run_event (run_key, logged_on) VALUES (md5(CAST(:fresh AS text))::uuid, date '2024-06-30');
SELECT serial_no, remark FROM run_event
 WHERE run_key = md5(CAST(:asked AS text))::uuid AND logged_on = date '2024-05-01' + CAST(:days AS int)
 ORDER BY serial_no;
