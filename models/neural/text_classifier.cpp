#include "models/neural/text_classifier.h"

#include <fmt/core.h>

#include "models/neural/trainer.h"
#include "models/text/vector_file.h"
#include "models/text/word2vec.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

ParamSpecs encoder_params() {
  return {choice_param("embeddings", {"word2vec", "random"},
                       "The first word vectors: skip-gram on the training text, noise, or a word2vec text file", true),
          whole_param("embedding_dim", 300, 1, 4096, "Size of a word vector"),
          whole_param("max_tokens", 512, 1, 4096, "Words after these are cut from a statement")};
}

std::string vectors_key(const Params& params) {
  return fmt::format("vectors {} {} {}", params.whole("max_tokens"), params.whole("embedding_dim"),
                     params.text("embeddings"));
}

/// Those in the user's file, if there is one.
std::shared_ptr<const std::map<int, std::vector<float>>> given_vectors(const Params& params, const TrainingData& data) {
  const std::string& source = params.text("embeddings");
  if (source == "word2vec" || source == "random") return nullptr;
  return data.shared->get(vectors_key(params), [&] {
    return read_word_vectors(source, *corpus_of(data, params.whole("max_tokens"))->vocabulary,
                             params.whole("embedding_dim"));
  });
}

std::shared_ptr<const std::vector<float>> first_vectors(const Params& params, const TrainingData& data,
                                                        const Corpus& corpus, std::uint32_t seed) {
  const Index dim = params.whole("embedding_dim");
  return data.shared->get(fmt::format("{} {}", seed, vectors_key(params)), [&] {
    if (params.text("embeddings") == "word2vec") return word2vec(corpus, dim, seed);
    RandomStream stream({seed, Purpose::kWord2vec});
    std::vector<float> vectors(corpus.vocabulary->size() * dim);
    for (float& value : vectors) value = static_cast<float>(0.1 * std::sqrt(3) * stream.uniform(-1, 1));
    if (const auto given = given_vectors(params, data)) {
      for (const auto& [id, vector] : *given) std::ranges::copy(vector, &vectors[id * dim]);
    }
    return vectors;
  });
}

class TextClassifier final : public Classifier {
 public:
  TextClassifier(Device& device, Params params, std::uint32_t seed, NetworkFactory factory)
      : device_(device), params_(std::move(params)), seed_(seed), factory_(std::move(factory)) {}

  FitReport fit(const TrainingData& data, const Budget& budget) override {
    const auto corpus = corpus_of(data, params_.whole("max_tokens"));
    if (trainer_ == nullptr) {
      build(corpus->vocabulary, data.classes());
      network_->initialise(*first_vectors(params_, data, *corpus, seed_));
      trainer_ = std::make_unique<Trainer>(*network_, corpus, data, params_, seed_);
    }
    FitReport report = trainer_->run(data, budget);
    report.facts["vocabulary"] = static_cast<double>(vocabulary_->size());
    if (const auto given = given_vectors(params_, data)) {
      report.notes.push_back(fmt::format("{} has {} of the {} training words; the rest start at random",
                                         params_.text("embeddings"), given->size(), vocabulary_->size() - 1));
    }
    if (corpus->cut_rows > 0) {
      report.notes.push_back(fmt::format("{} of the {} training and validation rows were cut to max_tokens, {} words",
                                         corpus->cut_rows, data.train.size() + data.validation.size(),
                                         params_.whole("max_tokens")));
    }
    return report;
  }

  Scores scores(const Rows& rows) override {
    std::vector<Statement> statements;
    statements.reserve(rows.texts.size());
    for (const std::string& text : rows.texts)
      statements.push_back(vocabulary_->encode(words_of(text), params_.whole("max_tokens")));
    return network_->scores(statements);
  }

  std::vector<WeighedWord> attention(const std::string& text) override {
    const std::vector<std::string> words = words_of(text);
    const Statement statement = vocabulary_->encode(words, params_.whole("max_tokens"));
    const std::vector<float> weights = network_->attention_weights(statement);
    const std::size_t length = std::min(words.size(), statement.size());
    std::vector<WeighedWord> weighed;
    for (std::size_t word = 0; word < length; ++word) {
      double paid = length == 1 ? 1 : 0;
      for (std::size_t other = 0; other < length; ++other) paid += weights[other * length + word];
      weighed.push_back({words[word], paid / static_cast<double>(length)});
    }
    return weighed;
  }

  State state() override {
    State state{{"vocabulary", {{vocabulary_->size()}, vocabulary_->words()}}};
    save_classes(classes_, state);
    network_->weights().save(state);
    return state;
  }

  void load(const State& state) override {
    build(std::make_shared<Vocabulary>(state.at("vocabulary").as<std::string>()), classes_in(state));
    network_->weights().load(state);
    network_->prepare_to_serve();
  }

 private:
  void build(std::shared_ptr<const Vocabulary> vocabulary, Index classes) {
    trainer_.reset();
    vocabulary_ = std::move(vocabulary);
    classes_ = classes;
    network_ = std::make_unique<TextNetwork>(device_, params_, seed_, vocabulary_->size(), classes, factory_);
  }

  Device& device_;
  Params params_;
  std::uint32_t seed_;
  NetworkFactory factory_;
  Index classes_ = 0;
  std::shared_ptr<const Vocabulary> vocabulary_;
  std::unique_ptr<TextNetwork> network_;
  std::unique_ptr<Trainer> trainer_;
};

BatchSize largest_batch(const Params& params, const Corpus& corpus) {
  Index tokens = 0;
  Index pairs = 0;
  for (const Statement& statement : corpus.train) {
    tokens += std::ssize(statement);
    pairs += std::ssize(statement) * std::ssize(statement);
  }
  // Half as much again as the mean, for chance and for spare rows.
  const Index statements = std::max(params.whole("batch_size"), TextNetwork::kScoredStatements);
  const auto in_batch = [&](Index total) { return 3 * total * statements / (2 * std::ssize(corpus.train)); };
  return {statements, in_batch(tokens), std::min(in_batch(tokens), corpus.vocabulary->size()), in_batch(pairs)};
}

}  // namespace

ModelSpec text_model(std::string name, std::string summary, const ParamSpecs& network_params,
                     const NetworkFactory& factory,
                     const std::function<Index(const Params&, const BatchSize&, Index classes)>& floats) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .reads = Reads::kStatements,
          .params = encoder_params() + network_params + Trainer::params(),
          .make = [=](Device& device, const Params& params,
                      std::uint32_t seed) { return std::make_unique<TextClassifier>(device, params, seed, factory); },
          .check = [](const Params& params, const TrainingData& data) { given_vectors(params, data); },
          .bytes =
              [=](const Params& params, const TrainingData& data) {
    const auto corpus = corpus_of(data, params.whole("max_tokens"));
    const Index table = kCopiesOfAWeight * corpus->vocabulary->size() * params.whole("embedding_dim");
    return 4 * (table + floats(params, largest_batch(params, *corpus), data.classes()));
  },
          .length = "epochs",
          .network = factory};
}

}  // namespace faultsweep
