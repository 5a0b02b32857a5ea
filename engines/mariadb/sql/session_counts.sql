SHOW SESSION STATUS WHERE variable_name RLIKE
  '^(Handler_(read_(key|next|prev|rnd_next)|update|delete|write)$|Com_(update|delete|insert_select|replace_select|commit|begin|alter_table$|create_index|create_table))'
