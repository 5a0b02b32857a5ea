\set team random(1, 30)
SELECT r.request_no, r.gpus FROM gpu_request r
 WHERE r.team_no = :team
   AND (SELECT sum(a.gpus) FROM gpu_request a WHERE a.team_no = r.team_no AND a.request_no <= r.request_no) <= (SELECT gpu_quota FROM team WHERE team_no = :team)
 ORDER BY r.request_no;
UPDATE team SET reviewed_at = now() WHERE team_no = :team;
