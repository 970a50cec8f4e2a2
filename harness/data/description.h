#pragma once

#include "harness/data/dataset.h"
#include "harness/json.h"

namespace faultsweep {

/// What a summary's `data` holds: rows and classes by part, unknown words, and test rows that repeat a training row.
/// Under cross-validation the counts are summed over the folds.
Json describe(const Dataset& dataset);

/// From such a description: a few sentences, and a table of each class's rows whose first row is its header.
std::vector<std::string> data_sentences(const Json& data);
std::vector<std::vector<std::string>> class_table(const Json& data);

}  // namespace faultsweep
