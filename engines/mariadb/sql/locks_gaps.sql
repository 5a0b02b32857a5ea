SELECT @@session.tx_isolation IN ('REPEATABLE-READ', 'SERIALIZABLE')
