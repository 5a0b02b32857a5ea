CREATE UNLOGGED TABLE notes (topic text, rank int, note text NOT NULL, PRIMARY KEY (topic, rank))
