#include "models/sensor/resampling.h"

#include <fmt/ranges.h>

#include <numeric>

#include "kernels/ops/sort.h"
#include "models/input_error.h"
#include "models/sensor/smote.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

std::vector<Index> key_features(const Params& params, const TrainingData& data) {
  const auto& names = params.get<std::vector<std::string>>("key_columns");
  std::vector<Index> features(names.empty() ? data.feature_names.size() : 0);
  std::iota(features.begin(), features.end(), 0);
  for (const std::string& name : names) {
    const auto found = std::ranges::find(data.feature_names, folded(name), folded);
    if (found == data.feature_names.end()) {
      throw InputError("key_columns: {} is not a feature; {}", quote(name), suggestion(name, data.feature_names));
    }
    features.push_back(found - data.feature_names.begin());
  }
  return features;
}

/// The rows left once those of one class that lie farthest from its centre are dropped, down to `kept` of them.
LabelledRows undersampled(Device& device, const LabelledRows& rows, int label, Index kept) {
  const In64<2> features = rows.rows().features;
  std::vector<int> members;
  std::vector<double> centre(features.shape[1]);
  for (int row = 0; row < rows.size(); ++row) {
    if (rows.labels[row] != label) continue;
    members.push_back(row);
    for (Index feature = 0; feature < features.shape[1]; ++feature) centre[feature] += features[row][feature];
  }
  for (double& value : centre) value /= static_cast<double>(members.size());
  const auto found = Points(device, features, members).nearest_of(Points(device, view_of(centre, 1, centre.size())), 1);
  const std::vector<int> order = sorted_order(device, found.squared_distances);
  std::vector<bool> dropped(rows.size());
  for (const int member : std::span(order).subspan(kept)) dropped[members[member]] = true;

  LabelledRows left;
  for (Index row = 0; row < rows.size(); ++row) {
    if (dropped[row]) continue;
    left.features.insert(left.features.end(), features[row].data, features[row].data + features.shape[1]);
    left.labels.push_back(rows.labels[row]);
  }
  return left;
}

void resample(Device& device, const TrainingData& data, const Params& params, std::uint32_t seed,
              PreparedRows& prepared) {
  const LabelledRows rows = std::move(prepared.rows);
  const std::vector<Index> before = class_sizes(rows.labels, data.classes());
  const std::vector<Index> after = resampled_sizes(before, params.text("resample") == "balanced");
  const int largest = static_cast<int>(std::ranges::max_element(before) - before.begin());
  prepared.rows = undersampled(device, rows, largest, after[largest]);

  const Index by_size = std::clamp<Index>(std::lround(std::sqrt(static_cast<double>(rows.size()) / 2)), 2, 128);
  const Index clusters = std::min(rows.size(), params.whole("clusters") > 0 ? params.whole("clusters") : by_size);
  RandomStream stream({seed, Purpose::kResampling});
  Smote smote(device, rows, {clusters, params.whole("neighbours"), key_features(params, data)}, stream);
  for (int label = 0; label < data.classes(); ++label) {
    if (after[label] <= before[label]) continue;
    for (const std::string& departure : smote.oversample(label, after[label] - before[label], prepared.rows)) {
      prepared.report.notes.push_back(
          fmt::format("resampling class {}: {}", quote(data.class_names[label]), departure));
    }
  }
  prepared.report.series["class_sizes_before"].assign(before.begin(), before.end());
  prepared.report.series["class_sizes_after"].assign(after.begin(), after.end());
}

}  // namespace

std::vector<Index> resampled_sizes(const std::vector<Index>& sizes, bool equal) {
  std::vector<Index> ranked = sizes;
  std::ranges::sort(ranked, std::greater());
  const auto scaled = [&](Index size, Index against, double slope, double intercept) {
    const double ratio = static_cast<double>(against) / static_cast<double>(ranked[0]);
    return static_cast<Index>(std::lround(static_cast<double>(size) * (slope * ratio + intercept)));
  };
  const Index ceiling = std::max(ranked[1], scaled(ranked[0], ranked[1], 0.198, 0.738));
  std::vector<Index> after;
  after.reserve(sizes.size());
  for (const Index size : sizes)
    after.push_back(equal && size > 0 ? ceiling : std::min(ceiling, scaled(size, size, -0.097, 1.428)));
  return after;
}

ParamSpecs resampling_params() {
  return {choice_param("resample", {"none", "mixed", "balanced"},
                       "mixed is K-means SMOTE with distance undersampling; balanced goes on to equal class sizes"),
          {"key_columns", std::vector<std::string>{}, "Features that SMOTE interpolates; an empty list means all"},
          whole_param("clusters", 0, 0, 4096, "Clusters for K-means SMOTE; 0 means sqrt(rows / 2), from 2 to 128"),
          whole_param("neighbours", 5, 1, 100, "Neighbours that SMOTE chooses among")};
}

void check_resampling(const Params& params, const TrainingData& data) { key_features(params, data); }

Index most_prepared_rows(const Params& params, const TrainingData& data) {
  if (params.text("resample") == "none") return data.train.size();
  const auto sizes =
      resampled_sizes(class_sizes(data.train.labels, data.classes()), params.text("resample") == "balanced");
  return std::accumulate(sizes.begin(), sizes.end(), Index{0});
}

std::shared_ptr<const PreparedRows> prepare_rows(Device& device, const TrainingData& data, const Params& params,
                                                 std::uint32_t seed) {
  const bool resampled = params.text("resample") != "none";
  const std::string key = !resampled
                              ? "scaled"
                              : fmt::format("{} {} {} {} {}", params.text("resample"), seed, params.whole("clusters"),
                                            params.whole("neighbours"), key_features(params, data));
  return data.shared->get(
      key, [&] { return prepare_rows(device, data, params, seed, Scaling(data.train.rows().features)); });
}

PreparedRows prepare_rows(Device& device, const TrainingData& data, const Params& params, std::uint32_t seed,
                          const Scaling& scaling) {
  PreparedRows prepared{scaling, {{}, scaling(data.train.rows().features), data.train.labels}, {}};
  const bool one_class = std::ranges::count(data.train.labels, data.train.labels[0]) == data.train.size();
  if (params.text("resample") != "none" && !one_class) resample(device, data, params, seed, prepared);
  return prepared;
}

}  // namespace faultsweep
