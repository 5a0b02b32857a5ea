\set node random(1, 12)
\set workflow random(0, 8999)
\set write random(1, 10)
SELECT workflow_id, entry_id, body FROM journal WHERE (SELECT replay_requested FROM node WHERE node_id = :node) ORDER BY workflow_id, entry_id;
\if :write = 1
INSERT INTO journal (workflow_id, body) VALUES (:workflow, md5(random()::text));
\endif
