#include "baselines/classical/features.h"

#include <cmath>
#include <numeric>

#include "models/sensor/resampling.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

constexpr Index kEveryToken = Index{1} << 30;

SparseRows every_value(const std::vector<double>& values, Index width) {
  SparseRows rows;
  rows.entries.reserve(values.size());
  for (Index first = 0; first < std::ssize(values); first += width) {
    for (int feature = 0; feature < width; ++feature) rows.entries.push_back({feature, values[first + feature]});
    rows.end_row();
  }
  return rows;
}

std::shared_ptr<const EncodedRows> encoded(Device& device, const TrainingData& data, const Params& params,
                                           std::uint32_t seed) {
  if (!data.is_text()) {
    const auto prepared = prepare_rows(device, data, params, seed);
    return std::make_shared<EncodedRows>(EncodedRows{FeatureEncoder(prepared->scaling),
                                                     every_value(prepared->rows.features, prepared->scaling.width()),
                                                     prepared->rows.labels, prepared->report});
  }
  return data.shared->get("tf-idf", [&] {
    const auto corpus = corpus_of(data, kEveryToken);
    EncodedRows made{FeatureEncoder(*corpus), {}, data.train.labels, {}};
    for (const Statement& statement : corpus->train) made.encoder.add_statement(statement, made.rows);
    return made;
  });
}

}  // namespace

FeatureEncoder::FeatureEncoder(const Corpus& corpus) : vocabulary_(corpus.vocabulary), idf_(vocabulary_->size()) {
  std::vector<const Statement*> last_seen(idf_.size());
  for (const Statement& statement : corpus.train) {
    for (const int id : statement) idf_[id] += std::exchange(last_seen[id], &statement) == &statement ? 0 : 1;
  }
  for (double& value : idf_) value = std::log((1 + static_cast<double>(corpus.train.size())) / (1 + value)) + 1;
}

FeatureEncoder::FeatureEncoder(const State& state) {
  if (!state.contains("vocabulary")) {
    scaling_ = Scaling(state);
    return;
  }
  vocabulary_ = std::make_shared<Vocabulary>(state.at("vocabulary").as<std::string>());
  idf_ = state.at("idf").as<double>();
  expect(std::ssize(idf_) == vocabulary_->size());
}

void FeatureEncoder::save(State& state) const {
  if (vocabulary_ == nullptr) return scaling_.save(state);
  state["vocabulary"] = {{width()}, vocabulary_->words()};
  state["idf"] = {{width()}, idf_};
}

void FeatureEncoder::add_statement(Statement words, SparseRows& rows) const {
  std::erase(words, Vocabulary::kUnknown);
  std::ranges::sort(words);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i == 0 || words[i] != words[i - 1]) rows.entries.push_back({words[i], 0});
    rows.entries.back().value += idf_[words[i]];
  }
  const auto row = std::span(rows.entries).subspan(rows.starts.back());
  double squares = 0;
  for (const Entry& entry : row) squares += entry.value * entry.value;
  for (Entry& entry : row) entry.value /= std::sqrt(squares);
  rows.end_row();
}

SparseRows FeatureEncoder::operator()(const Rows& rows) const {
  if (vocabulary_ == nullptr) return every_value(scaling_(rows.features), width());
  SparseRows encoded;
  for (const std::string& text : rows.texts) add_statement(vocabulary_->encode(words_of(text), kEveryToken), encoded);
  return encoded;
}

FitReport FeatureClassifier::fit(const TrainingData& data, const Budget& /*budget*/) {
  const auto training = encoded(device, data, params, seed);
  encoder_ = training->encoder;
  classes = data.classes();
  state_ = learn(*training);
  use(state_);
  FitReport report = training->report;
  report.finished = true;
  return report;
}

Scores FeatureClassifier::scores(const Rows& rows) {
  // A forest spreads these out in full.
  const Index rows_at_once = std::clamp<Index>((1 << 20) / width(), 1, 128);
  Scores all{classes, std::vector<float>(rows.size() * classes)};
  const Out<2> out = view_of(all.values, rows.size(), classes);
  if (rows.size() == 0) return all;
  open_cpu(device.threads)->in_parts(rows.size(), rows_at_once, [&](Device&, Range part) {
    score(encoder_(rows.slice(part.begin, part.size())), out.rows(part.begin, part.size()));
  });
  return all;
}

State FeatureClassifier::state() {
  State all = state_;
  encoder_.save(all);
  save_classes(classes, all);
  return all;
}

void FeatureClassifier::load(const State& state) {
  encoder_ = FeatureEncoder(state);
  classes = classes_in(state);
  state_ = state;
  use(state_);
}

ModelSpec feature_model(ModelSpec spec) {
  spec.reads = Reads::kEither;
  spec.params = spec.params + resampling_params();
  spec.settle = [own = spec.settle](Params& params, const Params& given, bool text) {
    for (const ParamSpec& resampling : text ? resampling_params() : ParamSpecs()) params.erase(resampling.name);
    if (own) own(params, given, text);
  };
  spec.check = [](const Params& params, const TrainingData& data) {
    if (!data.is_text()) check_resampling(params, data);
  };
  spec.bytes = [own = spec.bytes](const Params& params, const TrainingData& data) {
    Index entries = data.is_text() ? 0 : most_prepared_rows(params, data) * std::ssize(data.feature_names);
    for (const std::string& text : data.train.texts) entries += std::ssize(text) / 4;
    return 64 * entries + own(params, data);
  };
  return spec;
}

}  // namespace faultsweep
