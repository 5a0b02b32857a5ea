\set p random(1, 300)
\set up :p * 100 + 30
\set down :p * 100 + random(0, 2)
SELECT title FROM step WHERE step_no = :down;
INSERT INTO step_link (upstream, downstream) VALUES (:up, :down);
SELECT upstream FROM step_link WHERE downstream = :down;
DELETE FROM step_link WHERE upstream = :up AND downstream = :down;
