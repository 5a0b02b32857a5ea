-- $1 the prefix of our names
SELECT /* headroom */ d.name AS database_name FROM sys.databases AS d WHERE CHARINDEX($1, d.name) = 1;
