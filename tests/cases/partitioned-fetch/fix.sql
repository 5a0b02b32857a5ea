-- CONCURRENTLY is refused on the parent, so each partition is indexed and then attached.
CREATE INDEX envelope_next ON ONLY envelope (weight DESC, sent_at) WHERE stage < 'active';
CREATE INDEX CONCURRENTLY envelope_a41f_next ON envelope_a41f (weight DESC, sent_at) WHERE stage < 'active';
ALTER INDEX envelope_next ATTACH PARTITION envelope_a41f_next;
CREATE INDEX CONCURRENTLY envelope_07be_next ON envelope_07be (weight DESC, sent_at) WHERE stage < 'active';
ALTER INDEX envelope_next ATTACH PARTITION envelope_07be_next;
CREATE INDEX CONCURRENTLY envelope_c9d2_next ON envelope_c9d2 (weight DESC, sent_at) WHERE stage < 'active';
ALTER INDEX envelope_next ATTACH PARTITION envelope_c9d2_next;
