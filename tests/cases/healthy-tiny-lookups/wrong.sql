-- What a checklist says: index every foreign key and every scanned filter.
CREATE INDEX CONCURRENTLY submission_level ON submission (level_id);
CREATE INDEX CONCURRENTLY submission_group ON submission (group_id);
CREATE INDEX CONCURRENTLY node_group_title ON node_group (title) WHERE accepting;
