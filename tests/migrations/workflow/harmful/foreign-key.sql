-- Expected: migration-blocks at line 2
ALTER TABLE step ADD FOREIGN KEY (worker) REFERENCES worker;
