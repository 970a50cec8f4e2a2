#include "models/text/corpus.h"

#include <fmt/core.h>

#include "models/text/words.h"

namespace faultsweep {
namespace {

std::vector<std::string> words_by_count(const std::vector<std::string>& texts, Index max_tokens) {
  std::unordered_map<std::string, Index> counts;
  for (const std::string& text : texts) {
    const std::vector<std::string> words = words_of(text);
    for (Index i = 0; i < std::min(std::ssize(words), max_tokens); ++i) ++counts[words[i]];
  }
  std::vector<std::pair<Index, std::string>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [word, count] : counts) ranked.emplace_back(-count, word);
  std::ranges::sort(ranked);
  std::vector<std::string> words = {""};
  for (auto& [rank, word] : ranked) words.push_back(std::move(word));
  return words;
}

}  // namespace

Vocabulary::Vocabulary(std::vector<std::string> words) : words_(std::move(words)) {
  expect(!words_.empty());
  for (int id = 0; id < size(); ++id) ids_[words_[id]] = id;
}

int Vocabulary::id_of(const std::string& word) const {
  const auto found = ids_.find(word);
  return found == ids_.end() ? kUnknown : found->second;
}

Statement Vocabulary::encode(std::span<const std::string> words, Index max_tokens) const {
  if (words.empty()) return {kUnknown};
  Statement ids(std::min(std::ssize(words), max_tokens));
  for (Index i = 0; i < std::ssize(ids); ++i) ids[i] = id_of(words[i]);
  return ids;
}

std::shared_ptr<const Corpus> corpus_of(const TrainingData& data, Index max_tokens) {
  return data.shared->get(fmt::format("corpus {}", max_tokens), [&] {
    Corpus corpus;
    corpus.vocabulary = std::make_shared<Vocabulary>(words_by_count(data.train.texts, max_tokens));
    const auto encode = [&](const std::vector<std::string>& texts, std::vector<Statement>& statements) {
      for (const std::string& text : texts) {
        const std::vector<std::string> words = words_of(text);
        corpus.cut_rows += std::ssize(words) > max_tokens ? 1 : 0;
        statements.push_back(corpus.vocabulary->encode(words, max_tokens));
      }
    };
    encode(data.train.texts, corpus.train);
    encode(data.validation.texts, corpus.validation);
    return corpus;
  });
}

}  // namespace faultsweep
