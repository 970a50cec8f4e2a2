#include "harness/data/description.h"

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "models/text/words.h"

namespace faultsweep {
namespace {

struct Overlap {
  Index repeats = 0;
  Index words = 0;
  Index unknown = 0;
};

void add_overlap(const Fold& fold, Overlap& overlap) {
  std::unordered_set<std::string> vocabulary;
  // What a model sees of a row: its words, or its numbers.
  const auto seen = [&](const Rows& rows, Index row, bool training) {
    if (rows.texts.empty())
      return std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(rows.features[row].data), sizeof(double) * rows.features.shape[1]});
    std::string joined;
    for (const std::string& word : words_of(rows.texts[row])) {
      joined += word + ' ';
      if (training) vocabulary.insert(word);
      overlap.words += training ? 0 : 1;
      overlap.unknown += training || vocabulary.contains(word) ? 0 : 1;
    }
    return std::hash<std::string>()(joined);
  };
  std::vector<std::size_t> trained(fold.training.train.size());
  for (Index row = 0; row < std::ssize(trained); ++row) trained[row] = seen(fold.training.train.rows(), row, true);
  std::ranges::sort(trained);
  for (Index row = 0; row < fold.test.size(); ++row)
    overlap.repeats += std::ranges::binary_search(trained, seen(fold.test.rows(), row, false)) ? 1 : 0;
}

}  // namespace

Json describe(const Dataset& dataset) {
  const TrainingData& training = dataset.training;
  Json data = {{"name", dataset.name},
               {"synthetic", dataset.synthetic},
               {"hash", dataset.hash},
               {"features", training.feature_names},
               {"classes", training.class_names},
               {"normal", training.class_names[training.normal]},
               {"split", dataset.split},
               {"folds", dataset.folds().size()}};
  for (const Part part : {kTrain, kValidation, kTest}) {
    const std::vector<int> labels = dataset.labels(part);
    data["rows"][kPartNames[part]] = labels.size();
    data["class_rows"][kPartNames[part]] = class_sizes(labels, training.classes());
  }
  Overlap overlap;
  for (const Fold* fold : dataset.folds()) add_overlap(*fold, overlap);
  data["repeated_test_rows"] = overlap.repeats;
  if (training.is_text()) data["test_words"] = {{"all", overlap.words}, {"unknown", overlap.unknown}};
  data["notes"] = dataset.notes;
  return data;
}

std::vector<std::string> data_sentences(const Json& data) {
  const std::vector<std::string> features = data.at("features");
  const Json& rows = data.at("rows");
  std::vector<std::string> lines = {fmt::format(
      "data: {}, {}; {} train, {} validation and {} test rows{}; {} classes, normal class {}",
      data.at("name").get<std::string>(), features.empty() ? "statements" : fmt::format("{} features", features.size()),
      rows.at("train").get<Index>(), rows.at("validation").get<Index>(), rows.at("test").get<Index>(),
      data.value("folds", 1) > 1 ? " over all folds" : "", data.at("classes").size(),
      quote(data.at("normal").get<std::string>()))};
  if (!features.empty()) lines.push_back("features: " + listing(features, 50));
  if (!data.contains("split")) return lines;
  lines.push_back("split: " + data.at("split").get<std::string>());
  const Index repeats = data.at("repeated_test_rows");
  lines.push_back(fmt::format("repeats: {} of the {} test rows equal a training row{}", repeats,
                              rows.at("test").get<Index>(), repeats > 0 ? ", which flatters the test scores" : ""));
  if (data.contains("test_words")) {
    lines.push_back(fmt::format("unknown words: {} of the {} in the test rows are in no training row",
                                data.at("test_words").at("unknown").get<Index>(),
                                data.at("test_words").at("all").get<Index>()));
  }
  for (const Json& note : data.at("notes")) lines.push_back("note: " + note.get<std::string>());
  return lines;
}

std::vector<std::vector<std::string>> class_table(const Json& data) {
  std::vector<std::vector<std::string>> rows = {{"class", "train", "validation", "test"}};
  for (std::size_t label = 0; data.contains("class_rows") && label < data.at("classes").size(); ++label) {
    rows.push_back({data.at("classes").at(label).get<std::string>()});
    for (const char* part : kPartNames) rows.back().push_back(json_text(data.at("class_rows").at(part).at(label)));
  }
  return rows;
}

}  // namespace faultsweep
