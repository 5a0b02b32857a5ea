-- Only `migrate bootstrap` reads this file.
SELECT 1 / 0;
