#pragma once

#include "models/sensor/scaling.h"

namespace faultsweep {

/// The size that resampling gives each class. Eq. 20 oversamples each class against the largest, and undersamples
/// the largest against the next. No class outgrows the largest, and with `equal` all match it.
std::vector<Index> resampled_sizes(const std::vector<Index>& sizes, bool equal);

/// The training rows as a numeric model learns from them: scaled, and resampled if its parameters say so.
struct PreparedRows {
  Scaling scaling;
  LabelledRows rows;
  /// The class sizes before and after, and any departures from the method.
  FitReport report;
};

/// Parameters that any numeric model takes.
ParamSpecs resampling_params();
void check_resampling(const Params& params, const TrainingData& data);
/// The most rows that `prepare_rows` can give.
Index most_prepared_rows(const Params& params, const TrainingData& data);

std::shared_ptr<const PreparedRows> prepare_rows(Device& device, const TrainingData& data, const Params& params,
                                                 std::uint32_t seed);

/// The same under a scaling that is already fitted. Rows of a single class are not resampled.
PreparedRows prepare_rows(Device& device, const TrainingData& data, const Params& params, std::uint32_t seed,
                          const Scaling& scaling);

}  // namespace faultsweep
