#pragma once

#include "harness/run/outcome.h"

namespace faultsweep {

/// What its trials ran on.
std::set<std::string> hardware_of(const SweepOutcome& outcome);

std::string summary_json(const SweepOutcome& outcome);
/// Writes summary.json and summary.csv.
void write_summary(const SweepOutcome& outcome, const std::filesystem::path& folder);

/// The best few configurations of a stage, or a comparison's winners, as a table for the terminal.
std::string leader_board(const StageOutcome& stage, const NamedMetric& objective);

}  // namespace faultsweep
