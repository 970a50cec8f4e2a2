#pragma once

#include "baselines/registry.h"
#include "kernels/random_stream.h"

namespace faultsweep {

/// Rows of three classes, the first twice as common as each other, that one word or one feature tells apart.
inline LabelledRows toy_rows(bool text, int count, int stream_number) {
  const std::array<const char*, 3> words = {"fine", "leak", "crack"};
  const std::array<const char*, 4> filler = {"pump", "axle", "seen", "today"};
  RandomStream stream({0, Purpose::kCases}, stream_number);
  LabelledRows rows;
  for (int row = 0; row < count; ++row) {
    const int label = rows.labels.emplace_back(std::max(0, row % 4 - 1));
    if (text) {
      rows.texts.push_back(std::string(stream.pick(filler)) + " " + words[label] +
                           (stream.chance(0.5) ? " again" : ""));
    } else {
      rows.features.insert(rows.features.end(), {stream.normal(10 * label, 1), stream.normal(), 5});
    }
  }
  return rows;
}

inline TrainingData toy_data(bool text) {
  TrainingData data{toy_rows(text, 48, 0), toy_rows(text, 12, 1), {"fine", "leak", "crack"}, {}};
  if (!text) data.feature_names = {"heat", "noise", "constant"};
  return data;
}

/// A model's defaults at sizes that the emulator can train.
inline Params toy_params(const ModelSpec& model, const Params& changes = {}, bool text = false) {
  const Params small = {{"embedding_dim", Index{8}}, {"attention_dim", Index{3}},
                        {"filters", Index{6}},       {"windows", std::vector<Index>{1, 2}},
                        {"capsules", Index{2}},      {"capsule_dim", Index{3}},
                        {"class_dim", Index{4}},     {"routing_iterations", Index{2}},
                        {"epochs", Index{20}},       {"batch_size", Index{10}},
                        {"learning_rate", 0.03},     {"dropout", 0.1},
                        {"word_dropout", 0.02},      {"embeddings", std::string("random")},
                        {"hidden_nodes", Index{8}},  {"sources", Index{4}},
                        {"cycles", Index{8}},        {"limit", Index{3}},
                        {"initial_rows", Index{5}},  {"chunk_rows", Index{7}},
                        {"hidden_units", Index{6}},  {"first_window", Index{3}},
                        {"second_window", Index{2}}, {"top_k", Index{2}},
                        {"feature_dropout", 0.1},    {"trees", Index{15}}};
  Params given = changes;
  given.insert(small.begin(), small.end());
  return model.resolved(given, text);
}

inline State fitted_state(Device& device, const std::string& name, const TrainingData& data, const Params& changes = {},
                          std::uint32_t seed = 0) {
  const ModelSpec& model = model_named(name);
  const auto classifier = model.make(device, toy_params(model, changes, data.is_text()), seed);
  classifier->fit(data, {});
  return classifier->state();
}

}  // namespace faultsweep
