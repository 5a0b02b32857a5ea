-- Each look at the catalog is a transaction in InnoDB, which reads rows.
SHOW SESSION STATUS LIKE 'Handler\_%'
