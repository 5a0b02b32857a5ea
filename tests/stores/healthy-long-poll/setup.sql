-- One call takes nearly all the time and mostly returns nothing, but it is a long poll that sleeps between a few index probes and holds no row locks meanwhile.
CREATE TABLE command (agent_no int NOT NULL, command_no bigserial, body text NOT NULL, PRIMARY KEY (agent_no, command_no));
INSERT INTO command (agent_no, body) SELECT 1 + n % 2000, 'run step ' || n FROM generate_series(1, 60000) n;
CREATE FUNCTION await_command(agent int, seen bigint, tries int) RETURNS SETOF command LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..tries LOOP
    RETURN QUERY SELECT * FROM command WHERE agent_no = agent AND command_no > seen ORDER BY command_no LIMIT 1;
    EXIT WHEN FOUND OR i = tries;
    PERFORM pg_sleep(0.01);
  END LOOP;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
