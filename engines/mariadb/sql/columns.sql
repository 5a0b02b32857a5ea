-- An integer's display width is left out. An index's entry holds at most 3,072 bytes.
SELECT table_name, column_name,
       CASE WHEN data_type LIKE '%int' THEN concat(data_type, if(column_type LIKE '%unsigned%', ' unsigned', ''))
            WHEN data_type = 'enum' THEN concat('enum ', substr(column_type, 5))
            ELSE column_type END,
       is_nullable,
       data_type NOT REGEXP 'text|blob|json|geometry|point|polygon|linestring'
         AND coalesce(character_octet_length, 0) <= 2048,
       extra LIKE '%auto_increment%',
       data_type = 'enum' OR column_type IN ('tinyint(1)', 'bit(1)')
  FROM information_schema.columns WHERE table_schema = database()
 ORDER BY table_name, ordinal_position
