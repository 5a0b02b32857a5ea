#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "db/session.h"
#include "engines/common/probe_connection.h"
#include "engines/sqlserver/results/results.h"

namespace headroom::sqlserver {

// The text of sql/NAME.sql.
std::string_view sql_file(std::string_view name);
// The same without its opening comment. Each carries /* headroom */, by which the others leave it
// out of what they report.
std::string query(std::string_view name);

using Connect = std::function<db::Connected()>;

// Runs the files in sql/.
class ProbeConnection : public engines::ProbeConnection {
 public:
  using engines::ProbeConnection::ProbeConnection;

  // The rows of sql/NAME.sql. Throws MeasureError.
  sqlserver::Rows ask(std::string_view name, std::initializer_list<db::Value> parameters = {});
  // A refusal is an answer too, with the grant that would lift it.
  Answer try_to_ask(std::string_view name, const std::string& sql);
  // The results in sql/collect/. They must not outlive this.
  Results results();
};

}  // namespace headroom::sqlserver
