// plan.json says which records make up a sweep, so that its summary and report can be made again from them.
#pragma once

#include "harness/run/store.h"

namespace faultsweep {

void write_plan(const SweepOutcome& outcome, const Store& store);

/// The plan with the records as they are now. A folder from before there were plans is read through its summary.
SweepOutcome read_outcome(const Store& store);

/// A plan or a summary, without any records. Throws InputError if it is damaged.
SweepOutcome parse_plan(const Json& plan);

/// What a plan and a summary both begin with.
Json head_of(const SweepOutcome& outcome);
/// `head`, with the list "configurations" added, an entry to a line. A large sweep's would not fit in memory as one
/// tree.
std::string with_configurations(const Json& head, const SweepOutcome& outcome,
                                const std::function<Json(const StageOutcome&, std::size_t)>& entry);

}  // namespace faultsweep
