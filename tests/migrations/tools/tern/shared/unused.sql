-- A template that no migration includes.
SELECT 1 / 0;
