create index ix_trail_subject on trail_item (subject_ref);
