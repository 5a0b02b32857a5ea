-- Only a connection over TCP has a port in its host.
SELECT host NOT LIKE '%:%' FROM information_schema.processlist WHERE id = connection_id()
