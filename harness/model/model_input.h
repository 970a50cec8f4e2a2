#pragma once

#include "harness/model/model_file.h"

namespace faultsweep {

/// A table as a saved model reads it: by its columns' names, a few thousand rows at a time.
class ModelInput {
 public:
  /// The path "-" is standard input. Throws InputError if a column is missing.
  ModelInput(const SavedModel& model, const std::filesystem::path& path, Reading reading);

  /// Reads the next rows. Returns false at the end.
  bool next();
  const Table& table() const { return table_; }
  Rows rows() const { return {texts_, view_of(numbers_, table_.rows(), numbers_.size() / table_.rows())}; }

  /// The classes of these rows in a column, in any spelling. One that is not in `classes` is added to it.
  std::vector<int> labels(const std::string& column, std::vector<std::string>& classes);
  /// All the rows that are left, with their classes.
  LabelledRows all(const std::string& column, std::vector<std::string>& classes);

  /// What the user should be told about the rows so far, on standard error.
  void print_notes() const;

 private:
  Reading reading_;
  Table table_;
  bool is_text_;
  std::vector<Index> columns_;
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
  std::map<std::string, int, std::less<>> spellings_;
  std::vector<std::string> notes_;
  Index empty_texts_ = 0;
};

}  // namespace faultsweep
