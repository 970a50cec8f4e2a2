// A model file is a line "faultsweep-model FORMAT BYTES CHECKSUM", and then so many bytes: a line of JSON, and the
// numeric tensors that it lists, little-endian and end to end. The checksum is the XXH3 128-bit hash of those bytes.
#pragma once

#include "harness/data/dataset.h"

namespace faultsweep {

constexpr int kModelFormat = 1;

/// All that prediction needs.
struct SavedModel {
  Params params;
  std::uint32_t seed = 0;
  std::vector<std::string> classes;
  int normal = 0;
  std::string label_column;
  std::string text_column;  ///< Empty for a numeric table.
  std::vector<std::string> features;
  /// The table that it was trained on, and then each that it was updated with.
  std::vector<std::string> history;
  State state;

  static SavedModel of(const Params& params, std::uint32_t seed, const Dataset& dataset, State state);
  const ModelSpec& spec() const;
  bool is_text() const { return features.empty(); }
  /// Throws InputError if the state does not fit the rest.
  std::unique_ptr<Classifier> open(Device& device) const;
};

std::string model_bytes(const SavedModel& model);
/// Throws InputError for bytes that are not a model, are cut short or damaged, or are of a newer format.
SavedModel parse_model(std::string_view bytes);
SavedModel read_model(const std::filesystem::path& path);

/// Whether the file is a whole model that reads this table's columns.
bool holds_model_for(const std::filesystem::path& path, const Dataset& dataset);

}  // namespace faultsweep
