-- A one-row INSERT spends hundreds of buffers in a trigger, but the trigger writes, in one statement, the one delivery that each of the topic's 40 subscribers must get.
CREATE TABLE subscription (topic_no int NOT NULL, subscriber_no int NOT NULL, delay interval NOT NULL, PRIMARY KEY (topic_no, subscriber_no));
INSERT INTO subscription SELECT t, t * 40 + s, s % 5 * interval '1 second' FROM generate_series(1, 200) t, generate_series(1, 40) s ORDER BY 1, 2;
CREATE TABLE event (event_no bigserial PRIMARY KEY, topic_no int NOT NULL, body jsonb NOT NULL);
CREATE TABLE delivery (event_no bigint NOT NULL REFERENCES event, subscriber_no int NOT NULL, due_at timestamptz NOT NULL, PRIMARY KEY (event_no, subscriber_no));
CREATE FUNCTION deliver() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO delivery SELECT NEW.event_no, subscriber_no, now() + delay FROM subscription WHERE topic_no = NEW.topic_no;
  RETURN NULL;
END $$;
CREATE TRIGGER deliver AFTER INSERT ON event FOR EACH ROW EXECUTE FUNCTION deliver();
INSERT INTO event (topic_no, body) SELECT 1 + n % 200, jsonb_build_object('order', n) FROM generate_series(1, 1500) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
