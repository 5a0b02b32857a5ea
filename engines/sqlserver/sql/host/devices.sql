-- $1 the prefix of our names
SELECT /* headroom */ b.name AS device_name FROM sys.backup_devices AS b WHERE CHARINDEX($1, b.name) = 1;
