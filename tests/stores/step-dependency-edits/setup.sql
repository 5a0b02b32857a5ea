-- A trigger checks each new dependency for a cycle with UNION ALL, so it walks every path through a layered pipeline rather than every step.
CREATE TABLE step (step_no int PRIMARY KEY, pipeline_no int NOT NULL, title text NOT NULL);
CREATE TABLE step_link (
  upstream int NOT NULL REFERENCES step, downstream int NOT NULL REFERENCES step, PRIMARY KEY (upstream, downstream));
-- Each pipeline has ten stages of three steps, and a spare set-up step (number 30).
INSERT INTO step SELECT p * 100 + s, p, 'step ' || s FROM generate_series(1, 300) p, generate_series(0, 30) s;
INSERT INTO step_link
SELECT p * 100 + l * 3 + a, p * 100 + (l + 1) * 3 + b
  FROM generate_series(1, 300) p, generate_series(0, 8) l, generate_series(0, 2) a, generate_series(0, 2) b ORDER BY 1, 2;
CREATE INDEX step_link_back ON step_link (downstream);
CREATE FUNCTION refuse_cycle() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (
    WITH RECURSIVE below(step_no) AS (
      SELECT NEW.downstream
      UNION ALL SELECT l.downstream FROM below b JOIN step_link l ON l.upstream = b.step_no)
    SELECT FROM below WHERE step_no = NEW.upstream)
  THEN RAISE EXCEPTION 'dependency cycle'; END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER step_link_check BEFORE INSERT ON step_link FOR EACH ROW EXECUTE FUNCTION refuse_cycle();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
