\set w random(1, 50)
\set j random(1, 80000)
SELECT register_worker(:w);
SELECT state, command FROM job WHERE id = :j;
