CREATE SCHEMA IF NOT EXISTS headroom_probes;
CREATE /* headroom */ EXTENSION IF NOT EXISTS pg_stat_statements SCHEMA headroom_probes;
CREATE /* headroom */ EXTENSION IF NOT EXISTS pgstattuple SCHEMA headroom_probes
