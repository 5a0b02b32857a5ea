CREATE INDEX index_deferred_errands_on_held_by ON deferred_errands (held_by) WHERE held_by IS NOT NULL;
