ALTER TABLE job ADD COLUMN note text;
ALTER TABLE job ADD CONSTRAINT job_priority CHECK (priority >= 0);
