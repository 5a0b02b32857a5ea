-- Flyway sees for itself that this cannot run in a transaction.
CREATE INDEX CONCURRENTLY job_note ON job (note);
