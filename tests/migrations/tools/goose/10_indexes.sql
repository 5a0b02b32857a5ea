-- +goose NO TRANSACTION
-- +goose Up
CREATE INDEX CONCURRENTLY job_note ON job (note);
CREATE INDEX CONCURRENTLY job_owner ON job (owner);

-- +goose Down
DROP INDEX CONCURRENTLY job_owner;
DROP INDEX CONCURRENTLY job_note;
