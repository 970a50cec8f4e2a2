#pragma once

#include <set>

#include "harness/data/split.h"
#include "models/classifier.h"

namespace faultsweep {

/// A sweep file's `data` block. An empty string is a key that was not given.
struct DataSpec {
  std::filesystem::path path;
  std::string synthetic;
  Index synthetic_rows = 0;
  Reading reading;
  std::string label = "label";
  std::string text;
  std::vector<std::string> features;
  std::vector<std::string> ignore;
  std::string normal;
  std::string split_column;
  std::optional<Ratios> split_ratios;
  std::uint32_t split_seed = 0;
  std::string group;
  std::string order;
  bool order_by_class = false;
  std::string id;
  Index folds = 0;
};

/// One way of splitting the rows.
struct Fold {
  TrainingData training;
  LabelledRows test;

  const LabelledRows& part(Part which) const {
    return which == kTrain ? training.train : which == kValidation ? training.validation : test;
  }
};

/// It is its own first fold, and without cross-validation its only one.
struct Dataset : Fold {
  std::string name;
  /// Of the rows as read, their split and the normal class.
  std::string hash;
  /// What the user should be told about the rows.
  std::vector<std::string> notes = {};
  std::vector<Fold> later_folds = {};
  bool synthetic = false;
  std::string split = {};  ///< How it was made, in words.
  std::string label_column = {};
  std::string text_column = {};

  std::vector<const Fold*> folds() const;
  /// A part's labels, fold after fold.
  std::vector<int> labels(Part which) const;
  void set_objective(double Metrics::* objective);
};

/// Throws InputError for anything that would make a trial wrong or impossible.
Dataset load_dataset(const DataSpec& spec);

}  // namespace faultsweep
