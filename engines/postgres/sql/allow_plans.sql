-- INFO always reaches the client, and by default not the server's log.
LOAD 'auto_explain';
SELECT /* headroom */ set_config('auto_explain.' || name, value, false)
  FROM (VALUES ('log_min_duration', '-1'), ('log_level', 'info'), ('log_format', 'json'),
               ('log_analyze', 'on'), ('log_buffers', 'on'), ('log_timing', 'off'), ('log_verbose', 'on'),
               ('log_nested_statements', 'on'), ('sample_rate', '1')) settings (name, value)
