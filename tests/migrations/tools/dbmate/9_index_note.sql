-- dbmate sorts names as text, so this file is the last.
-- migrate:up transaction:false
CREATE INDEX CONCURRENTLY job_note ON job (note);

-- migrate:down transaction:false
DROP INDEX CONCURRENTLY job_note;
