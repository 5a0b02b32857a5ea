---- tern: disable-tx ----
CREATE INDEX CONCURRENTLY job_note ON job (note);
CREATE INDEX CONCURRENTLY job_owner ON job (owner);

---- create above / drop below ----

---- tern: disable-tx ----
DROP INDEX CONCURRENTLY job_owner;
DROP INDEX CONCURRENTLY job_note;
