CREATE INDEX fleet_machine_hostname_folded ON fleet_machine (LOWER(hostname));
