\set token random(7000001, 7020000)
SELECT a.id AS assembly, a.result, c.name AS crew, l.name AS line, s.name AS stage, f.name AS feed, k.name AS kind, w.name AS agent, u.name AS person, t.polls FROM assemblies a JOIN crews c ON a.crew_id = c.id LEFT OUTER JOIN lines l ON a.line_id = l.id LEFT OUTER JOIN stages s ON a.stage_id = s.id LEFT OUTER JOIN feeds f ON a.feed_id = f.id LEFT OUTER JOIN feed_kinds k ON a.feed_kind_id = k.id LEFT OUTER JOIN agents w ON a.agent_id = w.id LEFT OUTER JOIN people u ON a.person_id = u.id JOIN probes p ON p.assembly_id = a.id JOIN probe_tickets t ON t.id = p.ticket_id WHERE (t.token = :token) \gset
UPDATE assemblies SET pulse_at = now() WHERE id = :assembly;
UPDATE probe_tickets SET polls = polls + 1 WHERE token = :token;
