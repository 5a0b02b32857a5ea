\set worker random(0, 499)
UPDATE worker SET seen_at = now() WHERE worker = :worker;
