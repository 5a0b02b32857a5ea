-- The statement joins ten tables and filters on the last, so the default join_collapse_limit makes the planner join the first eight in full.
CREATE TABLE crews (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE lines (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE stages (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE feeds (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE feed_kinds (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE agents (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE people (id integer PRIMARY KEY, name text NOT NULL);
INSERT INTO crews SELECT g, 'crew-' || g FROM generate_series(1, 10) g;
INSERT INTO lines SELECT g, 'line-' || g FROM generate_series(1, 80) g;
INSERT INTO stages SELECT g, 'stage-' || g FROM generate_series(1, 400) g;
INSERT INTO feeds SELECT g, 'feed-' || g FROM generate_series(1, 600) g;
INSERT INTO feed_kinds SELECT g, 'kind-' || g FROM generate_series(1, 12) g;
INSERT INTO agents SELECT g, 'agent-' || g FROM generate_series(1, 30) g;
INSERT INTO people SELECT g, 'person-' || g FROM generate_series(1, 50) g;
CREATE TABLE assemblies (
  id serial PRIMARY KEY, crew_id integer NOT NULL, line_id integer, stage_id integer, feed_id integer, feed_kind_id integer,
  agent_id integer, person_id integer, result text NOT NULL, pulse_at timestamptz);
INSERT INTO assemblies (crew_id, line_id, stage_id, feed_id, feed_kind_id, agent_id, person_id, result)
SELECT 1 + g % 10, 1 + g % 80, CASE WHEN g % 3 = 0 THEN 1 + g % 400 END, 1 + g % 600, 1 + g % 12, 1 + g % 30,
       CASE WHEN g % 9 = 0 THEN 1 + g % 50 END, CASE WHEN g % 13 = 0 THEN 'red' ELSE 'green' END
FROM generate_series(1, 20000) g;
CREATE TABLE probes (id integer PRIMARY KEY, assembly_id integer NOT NULL UNIQUE, ticket_id integer NOT NULL UNIQUE);
INSERT INTO probes SELECT g, g, 20001 - g FROM generate_series(1, 20000) g;
CREATE TABLE probe_tickets (id integer PRIMARY KEY, token bigint NOT NULL UNIQUE, polls integer NOT NULL DEFAULT 0);
INSERT INTO probe_tickets SELECT g, 7000000 + g FROM generate_series(1, 20000) g;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
