#pragma once

#include <array>

#include "advisors/rule.h"

namespace headroom::advisors {

// Each has one source and one section in docs/rules/, named after its id.
extern const Rule kOldSnapshot, kStaleStatistics, kInvalidIndex, kSparseIndex, kIndexBlocksHot,
    kRedundantIndex, kUnindexedForeignKey, kMissingIndex, kUnusedIndex, kAutovacuum, kFillFactor,
    kTimeout, kRetryStorm, kBatching, kConnectionPool, kRemoteHosting, kLockContention, kDeadlock,
    kHistoryGrowth, kKeyExhaustion, kServerSettings, kFilePlacement, kServerErrors, kMisledPlanner,
    kStatementRewrite, kCostlyStatement;

// Repairs come before additions: where two fixes do equally well, the earlier rule's is kept.
inline constexpr std::array kRules{
    &kOldSnapshot,    &kStaleStatistics,     &kInvalidIndex,   &kSparseIndex,  &kIndexBlocksHot,
    &kRedundantIndex, &kUnindexedForeignKey, &kMisledPlanner,  &kMissingIndex, &kUnusedIndex,
    &kAutovacuum,     &kFillFactor,          &kTimeout,        &kRetryStorm,   &kBatching,
    &kConnectionPool, &kRemoteHosting,       &kLockContention, &kDeadlock,     &kHistoryGrowth,
    &kKeyExhaustion,  &kServerSettings,      &kFilePlacement,  &kServerErrors, &kStatementRewrite,
    &kCostlyStatement};

// One that has no form and needs nothing, where the id is not known.
const Rule& rule_of(const Finding& finding);

// Every rule's advice, in that order.
Advice advise(const Run& run);
// The most severe first.
LogAdvice advise(const Digest& digest);

// Sets Run::not_checked: each rule that needs what the run has not seen.
void note_unchecked_rules(Run& run);

}  // namespace headroom::advisors
