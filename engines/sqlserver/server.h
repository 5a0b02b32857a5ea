#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "db/probes.h"
#include "engines/sqlserver/results/results.h"
#include "model/server/server_record.h"

namespace headroom::sqlserver {

// The server and the store's files. Its record holds the database's name and neighbours.
Server read_server(Results& results);

// Each adds to the record of a server that read_server() gave.
void add_wanted_indexes(Results& results, Server& server);
void add_history(Results& results, Server& server);  // of waits, locks, timeouts and limits

// Why the result 'query_store' shows that calls go uncounted; empty where all are counted.
std::string why_not_counting(const Row& query_store);

// From rows with the columns of the result 'statements'.
std::vector<db::StatementCounters> statements_in(const Rows& rows);
// Its statement_text, as the client wrote it.
std::string statement_in(const Row& row);

// 16 for "16.0.1000.6".
int major_version(std::string_view product_version);

}  // namespace headroom::sqlserver
