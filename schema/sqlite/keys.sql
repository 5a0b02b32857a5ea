-- SQLite cannot add a key to a table, so those are in tables.sql. Nor can one statement write two
-- tables, so triggers do; they come after the history, which has its own events.
CREATE TRIGGER job_submitted AFTER INSERT ON jobs
BEGIN
  INSERT INTO events (job_id, kind) VALUES (new.job_id, 'submitted');
END;

CREATE TRIGGER job_cancelled AFTER UPDATE OF state ON jobs WHEN new.state = 'cancelled'
BEGIN
  INSERT INTO events (job_id, kind) VALUES (new.job_id, 'cancelled');
END;

CREATE TRIGGER task_validated AFTER UPDATE OF state ON tasks
WHEN old.state = 'configuring' AND new.state <> 'cancelled'
BEGIN
  INSERT INTO events (job_id, task_no, kind) VALUES (new.job_id, new.task_no, 'validated');
END;

CREATE TRIGGER task_ended AFTER UPDATE OF state ON tasks WHEN old.state = 'running'
BEGIN
  INSERT INTO events (job_id, task_no, kind) VALUES (new.job_id, new.task_no, new.state);
END;

CREATE TRIGGER dependency_added AFTER INSERT ON dependencies
BEGIN
  UPDATE tasks SET unmet = unmet + 1 WHERE job_id = new.job_id AND task_no = new.task_no;
END;
