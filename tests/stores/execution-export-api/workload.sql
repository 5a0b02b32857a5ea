\set export random(1, 20)
\set sent 50 * random(0, 1199)
SELECT e.exec_no, d.title, e.exit_code, e.ended_at, e.summary FROM execution e LEFT JOIN job_def d USING (def_no) ORDER BY e.exec_no LIMIT 50 OFFSET :sent;
UPDATE export SET pages_sent = pages_sent + 1 WHERE export_no = :export;
