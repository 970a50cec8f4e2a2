#pragma once

#include "harness/report/page.h"
#include "harness/run/store.h"

namespace faultsweep {

/// Writes a sweep's page, figures and tables into its folder.
void write_report(const SweepOutcome& outcome, const Store& store);

/// The same for a `bench` file.
void write_bench_report(const std::filesystem::path& file, const std::filesystem::path& out);

/// The same for the results folders within `folder`, in the order of their names. Returns how many there are.
std::size_t write_trend_report(const std::filesystem::path& folder, const std::filesystem::path& out);

/// Precision, recall and F1 for each class that occurs in the truth or in the predictions.
Sheet class_scores(const Confusion& confusion, const std::vector<std::string>& classes);

}  // namespace faultsweep
