-- +migrate Up notransaction
CREATE INDEX CONCURRENTLY job_note ON job (note);
CREATE INDEX CONCURRENTLY job_owner ON job (owner);

-- +migrate Down
-- The way down has not opted out.
DROP INDEX job_owner;
DROP INDEX job_note;
