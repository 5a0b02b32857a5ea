SELECT unnest(current_schemas(false))
