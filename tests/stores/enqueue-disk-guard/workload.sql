\set k random(1,9999)
INSERT INTO jobs(arg) SELECT :k+g FROM generate_series(1,5) g;
