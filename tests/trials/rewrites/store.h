#pragma once

#include "sql/shapes/shape.h"
#include "tests/engines/postgres/server.h"
#include "trials/runner/same_results.h"

namespace headroom::trials {

// `flow` has 20 rows and `run` 600, of which some have no `lane` and some no `ended`. `hold` names
// a few runs.
class OnRuns : public postgres::OnAServer {
 protected:
  OnRuns() {
    run(R"(CREATE TABLE flow (id int PRIMARY KEY, name text NOT NULL);
      CREATE TABLE run (id serial PRIMARY KEY, flow int NOT NULL REFERENCES flow, lane text,
                        rank int NOT NULL, ended date, seen timestamptz);
      CREATE TABLE hold (run int, rank int, PRIMARY KEY (run, rank));
      CREATE TABLE loose (run int);
      INSERT INTO flow SELECT n, 'flow ' || n FROM generate_series(1, 20) n;
      INSERT INTO run (flow, lane, rank, ended)
        SELECT 1 + n * 7 % 19, (ARRAY['a', 'b', 'c'])[n % 4], n % 5,
               CASE WHEN n % 9 > 0 THEN date '2020-01-01' + n END FROM generate_series(1, 600) n;
      INSERT INTO hold SELECT n * 3, n * 3 % 5 FROM generate_series(1, 100) n;
      INSERT INTO loose VALUES (1), (NULL);
      CREATE FUNCTION sweep() RETURNS bigint LANGUAGE plpgsql AS $$
      DECLARE gone bigint;
      BEGIN
        IF (SELECT count(*) FROM hold) > 0 THEN DELETE FROM run WHERE ended < '2021-01-01'; END IF;
        SELECT DISTINCT rank INTO gone FROM hold WHERE rank = 1;
        RETURN gone;
      END $$)");
    catalog_ = database_->probes()->catalog();
    for (Index& index : catalog_.indexes) shapes::parse_definition(index);
  }

  Sameness compared(const std::string& sql, const std::string& other, bool repeats = false) {
    const Rewrite rewrite{.of_a_call = std::make_shared<const Rewrite::OfACall>(
                              [=](const std::string&) { return other; }),
                          .repeats = repeats};
    return same_results(*database_, {rewrite}, {{sql}}, catalog_, {});
  }

  Catalog catalog_;
};

}  // namespace headroom::trials
