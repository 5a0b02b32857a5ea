#pragma once

#include <string>
#include <vector>

#include "advisors/rule.h"
#include "model/commands/digest.h"
#include "model/finding.h"
#include "model/run.h"

// The rules' forms for a log.
namespace headroom::advisors::logs {

// failures.cpp
void timeout(const Digest& digest, LogAdvice& advice);
void retry_storm(const Digest& digest, LogAdvice& advice);
void deadlock(const Digest& digest, LogAdvice& advice);
void lock_contention(const Digest& digest, LogAdvice& advice);
void key_exhaustion(const Digest& digest, LogAdvice& advice);

// server_errors.cpp
void server_errors(const Digest& digest, LogAdvice& advice);
void add_floods(const Digest& digest, LogAdvice& advice);

// upkeep.cpp
void connection_pool(const Digest& digest, LogAdvice& advice);
void autovacuum(const Digest& digest, LogAdvice& advice);
void old_snapshot(const Digest& digest, LogAdvice& advice);
void server_settings(const Digest& digest, LogAdvice& advice);

// missing_index.cpp
void missing_index(const Digest& digest, LogAdvice& advice);

// The few statements with the most of that figure, and none that has none.
std::vector<const LoggedStatement*> worst_by(const Digest& digest,
                                             double (*figure)(const LoggedStatement&));
// "The most came in the 5 min from 2024-03-01 14:05:00: 12 of 30." Empty without a timeline.
std::string peak_of(const Digest& digest, LogEvent event);

// "examines 900 rows a call, to send or change 2"
std::string rows_examined_by(const LoggedStatement& one);

}  // namespace headroom::advisors::logs
