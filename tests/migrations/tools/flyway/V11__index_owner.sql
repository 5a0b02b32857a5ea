-- Without its .conf file, Flyway would refuse this mixture.
COMMENT ON COLUMN job.note IS 'free text; may be null';
CREATE INDEX CONCURRENTLY job_owner ON job (owner);
