\set hand random(1, 12)
INSERT INTO tickets (action) VALUES ('action_3');
UPDATE tickets SET state = 'busy', hand = :hand WHERE id = (SELECT id FROM tickets WHERE state = 'idle' AND hold_until <= NOW() ORDER BY state, id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id \gset
UPDATE tickets SET state = 'closed' WHERE id = :id;
UPDATE hands SET pinged = NOW() WHERE id = :hand;
SELECT COUNT(*) FILTER (WHERE state = 'idle' AND (lapses IS NULL OR lapses > NOW())) AS idle,
  COUNT(*) FILTER (WHERE state = 'idle' AND hold_until > NOW()) AS held,
  COUNT(*) FILTER (WHERE state = 'broken') AS broken,
  COUNT(DISTINCT hand) FILTER (WHERE state = 'busy') AS busy_hands,
  (SELECT COUNT(*) FROM hands) AS all_hands
FROM tickets;
