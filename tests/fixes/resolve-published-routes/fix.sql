CREATE INDEX published_route_full_name_idx ON published_route ((folder || '.' || leaf));
