#pragma once

#include <functional>

#include "advisors/usage.h"
#include "model/proposal.h"

// How much of a statement's cost a fault can explain, which is the most that its fix can save.
// Buffers stand for time.
namespace headroom::advisors {

// Gives each statement the relief that `wasted` buffers in a call come to. What a call needs for
// its own rows is never wasted.
void blame(const Usage& usage, const std::function<double(const Statement&)>& wasted,
           Finding& finding);

// The relief of the aimed statements, where the fix saves the proposal's load_share of the load's
// buffers.
double relief_of_share(const Proposal& proposal, const Run& run);

// The same for a fix that only spares writes to indexes, and so fixes no statement.
constexpr double kMostWritersRelief = 0.4;
double relief_for_writers(const Proposal& proposal, const Run& run);

// By its plan or, without one, by its buffers.
bool scans_whole(const Run& run, const Statement& statement, const Table& table);

// The buffers that a call can spend on the table's dead rows. Those that an old snapshot `pins`
// cannot be marked dead in an index, so each is fetched again and again.
double buffers_on_dead_rows(const Run& run, const Statement& statement, const Table& table,
                            bool pins);

// The access has a condition or an order on one of the index's columns.
bool could_read(const Access& access, const Index& index);

}  // namespace headroom::advisors
