CREATE INDEX errands_input_words_index ON errands USING gin (jsonb_to_tsvector('simple', input, '["string","numeric"]')) WITH (fastupdate = off);
CREATE INDEX errands_notes_words_index ON errands USING gin (jsonb_to_tsvector('simple', notes, '["string","numeric"]')) WITH (fastupdate = off);
ANALYZE errands;
