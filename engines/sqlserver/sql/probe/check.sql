-- $1 a statement, $2 the declarations of its parameters. Returns its errors of syntax and of names;
-- any other may come from the types that we made up.
SELECT /* headroom */ d.error_number AS error_number, d.error_message AS error_message
  FROM sys.dm_exec_describe_first_result_set($1, $2, 0) AS d
 WHERE d.error_number IN (102, 105, 137, 156, 195, 207, 208, 209, 213, 308, 2812, 4104, 4121);
