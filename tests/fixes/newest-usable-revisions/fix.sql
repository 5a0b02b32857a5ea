CREATE INDEX source_revision_usable ON source_revision (source_id, track) INCLUDE (seen_seq) WHERE usable;
