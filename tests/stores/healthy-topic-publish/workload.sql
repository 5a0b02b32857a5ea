\set topic random(1, 200)
INSERT INTO event (topic_no, body) VALUES (:topic, '{"kind": "created"}') RETURNING event_no \gset
SELECT subscriber_no, due_at FROM delivery WHERE event_no = :event_no;
