\set gang random(1, 10000)
\set machine random(1, 16)
\set cores random(2, 32)
SELECT DISTINCT ON (t.member_no) t.member_no, m.machine_id
  FROM gang_task t CROSS JOIN machine m
 WHERE t.gang_id = :gang AND m.free_cores >= t.cores AND m.free_gb >= t.gb AND m.labels @> t.needs
 ORDER BY t.member_no, m.free_cores - t.cores, m.machine_id;
UPDATE machine SET free_cores = :cores WHERE machine_id = :machine;
