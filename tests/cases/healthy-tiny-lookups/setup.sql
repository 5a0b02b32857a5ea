-- Expected: healthy
-- In the manner of Slurm's limits: a trigger checks each submission against tables of one page.
-- They are rightly scanned whole, and their rows never go, so the foreign keys need no index.
CREATE TABLE service_level (level_id int PRIMARY KEY, title text NOT NULL, max_minutes int NOT NULL);
CREATE TABLE node_group (group_id int PRIMARY KEY, title text NOT NULL, accepting boolean NOT NULL);
CREATE TABLE submission (
  submission_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  level_id      int NOT NULL,
  group_id      int NOT NULL,
  minutes       int NOT NULL,
  script        text NOT NULL DEFAULT repeat('x', 120)
);
INSERT INTO service_level SELECT n, 'level-' || n, 60 * n FROM generate_series(1, 12) n;
INSERT INTO node_group SELECT n, 'group-' || n, true FROM generate_series(1, 30) n;
INSERT INTO submission (level_id, group_id, minutes)
SELECT 1 + n % 12, 1 + n % 30, 1 + n % 60 FROM generate_series(1, 100000) n;
ALTER TABLE submission ADD FOREIGN KEY (level_id) REFERENCES service_level,
                       ADD FOREIGN KEY (group_id) REFERENCES node_group;

CREATE FUNCTION cap_minutes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  SELECT least(NEW.minutes, max_minutes) INTO NEW.minutes FROM service_level WHERE level_id = NEW.level_id;
  RETURN NEW;
END $$;
CREATE TRIGGER submission_cap BEFORE INSERT ON submission FOR EACH ROW EXECUTE FUNCTION cap_minutes();
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE service_level, node_group, submission;
