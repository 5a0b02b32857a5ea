-- Before each send, a function checks the queue table's layout by a case-blind search of information_schema.columns, which works through the columns of every table.
CREATE SCHEMA mq;
DO $$ BEGIN
  FOR q IN 1..300 LOOP
    EXECUTE format('CREATE TABLE mq.%I (msg_no bigint NOT NULL, sent_at timestamptz NOT NULL DEFAULT now(), visible_at timestamptz, reads int, priority int, group_no int, trace uuid, reply_to int, ttl interval, payload_ref bigint NOT NULL)', 'queue_' || q);
  END LOOP;
END $$;
CREATE SEQUENCE mq.msg_no;
CREATE FUNCTION mq.has_column(queue text, wanted text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT count(*) FROM information_schema.columns
           WHERE lower(table_schema || '.' || table_name || '.' || column_name) = lower('mq.' || queue || '.' || wanted)) > 0;
END $$;
CREATE FUNCTION mq.send(queue text, payload_ref bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE sent bigint := nextval('mq.msg_no');
BEGIN
  IF NOT mq.has_column(queue, 'priority') THEN RAISE 'queue % is missing or needs migrating', queue; END IF;
  EXECUTE format('INSERT INTO mq.%I (msg_no, priority, payload_ref) VALUES ($1, 0, $2)', lower(queue)) USING sent, payload_ref;
  RETURN sent;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
