\set agent random(1, 2000)
\set dice random(1, 4)
SELECT coalesce(max(command_no), 0) AS seen FROM command WHERE agent_no = :agent \gset
\if :dice = 1
INSERT INTO command (agent_no, body) VALUES (:agent, 'run next step');
\endif
SELECT command_no, body FROM await_command(:agent, :seen, 2);
