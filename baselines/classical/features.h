// What the SVM and the forest share: either kind of table as sparse rows of features.
#pragma once

#include "models/classifier.h"
#include "models/sensor/scaling.h"
#include "models/text/corpus.h"

namespace faultsweep {

struct Entry {
  int index;
  double value;
};

/// Each row's entries, by ascending index. What is not listed is zero.
struct SparseRows {
  std::vector<Entry> entries;
  std::vector<Index> starts = {0};

  Index size() const { return std::ssize(starts) - 1; }
  std::span<const Entry> operator[](Index row) const {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }
  void end_row() { starts.push_back(std::ssize(entries)); }
  void add_row(std::span<const Entry> row) {
    entries.insert(entries.end(), row.begin(), row.end());
    end_row();
  }
};

/// Statements become TF-IDF as scikit-learn's defaults have it: counts times ln((1 + rows) / (1 + rows with the word))
/// + 1, scaled to length 1. Numeric rows are scaled to [−1, 1].
class FeatureEncoder {
 public:
  FeatureEncoder() = default;
  explicit FeatureEncoder(Scaling scaling) : scaling_(std::move(scaling)) {}
  explicit FeatureEncoder(const Corpus& corpus);
  explicit FeatureEncoder(const State& state);

  Index width() const { return vocabulary_ != nullptr ? vocabulary_->size() : scaling_.width(); }
  SparseRows operator()(const Rows& rows) const;
  void add_statement(Statement words, SparseRows& rows) const;
  void save(State& state) const;

 private:
  Scaling scaling_;
  std::shared_ptr<const Vocabulary> vocabulary_;
  std::vector<double> idf_;
};

/// The training rows, encoded and perhaps resampled.
struct EncodedRows {
  FeatureEncoder encoder;
  SparseRows rows;
  std::vector<int> labels;
  FitReport report;
};

/// A model that is fitted in one go, on the host, from such rows.
class FeatureClassifier : public Classifier {
 public:
  FeatureClassifier(Device& target, Params given, std::uint32_t given_seed)
      : device(target), params(std::move(given)), seed(given_seed) {}

  FitReport fit(const TrainingData& data, const Budget& budget) final;
  Scores scores(const Rows& rows) final;
  State state() final;
  void load(const State& state) final;

 protected:
  /// Returns the tensors that `use` takes.
  virtual State learn(const EncodedRows& training) = 0;
  /// Checks the tensors, which outlive the model's use of them.
  virtual void use(const State& learned) = 0;
  /// `out` is [row, class], and starts as zeros.
  virtual void score(const SparseRows& rows, Out<2> out) const = 0;
  Index width() const { return encoder_.width(); }

  Device& device;
  Params params;
  std::uint32_t seed;
  Index classes = 0;

 private:
  FeatureEncoder encoder_;
  State state_;
};

/// Completes a spec: it reads both kinds of table, and resamples numeric ones.
ModelSpec feature_model(ModelSpec spec);

}  // namespace faultsweep
