CREATE INDEX CONCURRENTLY job_note ON job (note);
