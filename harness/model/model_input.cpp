#include "harness/model/model_input.h"

#include "harness/data/classes.h"
#include "harness/data/numbers.h"
#include "harness/files.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

constexpr const char* kNeeded = "the model was trained on it";

/// Any column with a name will do to find the header by.
const std::string& anchor_of(const SavedModel& model) {
  return model.is_text() ? model.text_column : *std::ranges::max_element(model.features, {}, &std::string::size);
}

}  // namespace

ModelInput::ModelInput(const SavedModel& model, const std::filesystem::path& path, Reading reading)
    : reading_(std::move(reading)),
      table_(Lines(path, reading_), anchor_of(model), kNeeded, model.features.size() <= 1),
      is_text_(model.is_text()) {
  for (const std::string& name : is_text_ ? std::vector{model.text_column} : model.features)
    columns_.push_back(table_.column(name, kNeeded));
}

bool ModelInput::next() {
  if (!table_.read_some()) return false;
  texts_.clear();
  for (Index row = 0; is_text_ && row < table_.rows(); ++row) texts_.emplace_back(table_.cell(row, columns_[0]));
  empty_texts_ += std::ranges::count(texts_, "");
  if (!is_text_) numbers_ = read_numbers(table_, columns_, reading_, "correct it or remove the row");
  return true;
}

std::vector<int> ModelInput::labels(const std::string& column, std::vector<std::string>& classes) {
  const Index at = table_.column(column, "name another with --label");
  std::vector<int> ids;
  for (Index row = 0; row < table_.rows(); ++row) {
    const std::string_view name = table_.cell(row, at);
    auto known = spellings_.find(name);
    if (known == spellings_.end()) {
      if (name.empty()) throw InputError("{}: the label is empty; label the row or remove it", table_.place(row, at));
      const auto place = [&] { return class_named(classes, std::string(name)); };
      known = spellings_.emplace(name, about(table_.place(row, at), place)).first;
      if (known->second == std::ssize(classes)) classes.emplace_back(name);
      for (const auto& [other, id] : spellings_) {
        if (id == known->second && !look_alike(other, name))
          throw InputError("{}: {} is another spelling of {}; spell one class one way", table_.place(row, at),
                           quote(name), quote(other));
      }
      if (!look_alike(classes[known->second], name))
        notes_.push_back(fmt::format("{} is taken to be the class {}", quote(name), quote(classes[known->second])));
      if (std::ssize(classes) > kMostClasses)
        throw InputError("{}: over the limit of {} classes; is that the label column?", table_.place(row, at),
                         kMostClasses);
    }
    ids.push_back(known->second);
  }
  return ids;
}

LabelledRows ModelInput::all(const std::string& column, std::vector<std::string>& classes) {
  LabelledRows read;
  while (next()) {
    std::ranges::copy(labels(column, classes), std::back_inserter(read.labels));
    std::ranges::move(texts_, std::back_inserter(read.texts));
    std::ranges::copy(numbers_, std::back_inserter(read.features));
  }
  if (read.size() == 0) throw InputError("{} has no rows under its header", table_.file_name());
  return read;
}

void ModelInput::print_notes() const {
  for (const std::string& note : notes_) fmt::print(stderr, "note: {}\n", note);
  if (empty_texts_ > 0) fmt::print(stderr, "note: {} rows have no text, and count as one unknown word\n", empty_texts_);
  if (!table_.long_rows_note().empty()) fmt::print(stderr, "note: {}\n", table_.long_rows_note());
}

}  // namespace faultsweep
