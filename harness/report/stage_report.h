#pragma once

#include "harness/report/page.h"
#include "harness/run/outcome.h"
#include "harness/sweep/study.h"

namespace faultsweep {

/// A stage with its study, as its tables and figures see it.
struct StageView {
  const StageOutcome& stage;
  Study study;
  NamedMetric objective;

  std::string title() const { return study.title.empty() ? stage.name : study.title; }
  /// Times are in milliseconds.
  Statistic measured(std::size_t index, const std::string& measure) const;
  double published(std::size_t index, const std::string& measure) const;
  /// A comparison's winners, or else up to `most` of the best, in the order in which they ran.
  std::vector<std::size_t> leading(std::size_t most) const;
};

void add_stage_tables(const StageView& view, Page& page);
void add_stage_figures(const StageView& view, Page& page);

}  // namespace faultsweep
