SELECT @@session.transaction_isolation IN ('REPEATABLE-READ', 'SERIALIZABLE')
