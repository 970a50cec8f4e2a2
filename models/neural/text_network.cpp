#include "models/neural/text_network.h"

#include <numeric>

#include "kernels/ops/gather.h"
#include "kernels/ops/noise.h"

namespace faultsweep {

TextNetwork::TextNetwork(Device& device, const Params& params, std::uint32_t seed, Index words, Index classes,
                         const NetworkFactory& factory)
    : device_(device),
      classes_(classes),
      batch_size_(params.whole("batch_size")),
      max_tokens_(params.whole("max_tokens")),
      learning_rate_(params.single("learning_rate")),
      dropout_(params.single("dropout")),
      seed_(seed),
      weights_(device, seed),
      embedding_(weights_.add("embedding", words, params.whole("embedding_dim"))),
      network_(factory({device, weights_, params, classes})) {
  const std::string& precision = params.text("precision");
  device.precision = precision == "tf32" ? Precision::kTf32 : precision == "bf16" ? Precision::kBf16 : Precision::kFp32;
}

void TextNetwork::initialise(const std::vector<float>& vectors) {
  expect(std::ssize(vectors) == embedding_.value.size());
  device_.upload(embedding_.value.data, vectors.data(), sizeof(float) * vectors.size());
  network_->initialise();
}

void TextNetwork::weigh_classes(const std::vector<float>& class_weights) {
  class_weights_ = class_weights_memory_.holding(class_weights);
  losses_ = losses_memory_.zeros(device_.capacity(batch_size_));
}

Out<2> TextNetwork::vectors_of(const Batch& batch) {
  const Out<2> vectors = vectors_memory_.shaped(batch.words.size(), embedding_.value.shape[1]);
  device_.run(Gather{embedding_.value, batch.words, vectors});
  return vectors;
}

void TextNetwork::replay(const Batch& batch, Mode mode, const std::function<void(Out<2>)>& work) {
  std::vector<Index> key = batch.capacities();
  key.insert(key.end(), {static_cast<Index>(mode), resident_, reinterpret_cast<Index>(this)});
  const auto step = [&] { work(vectors_of(batch)); };
  if (!network_->replayable()) return step();
  device_.replay(key, step);
}

void TextNetwork::train(Index step) {
  const Batch batch = plan_.send(step);
  replay(batch, Mode::kTraining, [&](Out<2> vectors) {
    const auto drop = [&](Out<2> values) {
      if (dropout_ > 0) device_.run(Dropout{values, dropout_, {seed_, Purpose::kDropout}, batch.step});
    };
    const Index statements = batch.ragged.statements();
    const Out<3> both = scores_memory_.shaped(2, statements, classes_);
    const Out<2> scores = both[0];
    const Out<2> d_scores = both[1];
    embedding_.gradient = d_vectors_memory_.shaped(vectors.shape[0], vectors.shape[1]);
    embedding_.gradient_rows = batch.words;

    drop(vectors);
    network_->forward(batch, Mode::kTraining, vectors, scores);
    device_.run(Loss{network_->loss(), scores, batch.labels, batch.live_statements, class_weights_,
                     losses_.rows(0, statements), d_scores});
    network_->backward(batch, d_scores, embedding_.gradient);
    drop(embedding_.gradient);
    weights_.update(learning_rate_, batch.step);
  });
}

double TextNetwork::take_loss() {
  const std::vector<float> losses = download(device_, losses_);
  device_.zero(losses_.data, sizeof(float) * losses.size());
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

Scores TextNetwork::scores(std::span<const Statement> statements) {
  Scores all{classes_, std::vector<float>(statements.size() * classes_)};
  for (Index first = 0; first < std::ssize(statements);) {
    Index end = first;
    while (end < std::ssize(statements) && end - first < kScoredStatements && plan_.tokens() < kScoredTokens)
      plan_.add(statements[end++]);
    const Batch batch = plan_.send(1, resident_);
    const Out<2> scores = scores_memory_.shaped(batch.ragged.statements(), classes_);
    replay(batch, Mode::kScoring, [&](Out<2> vectors) { network_->forward(batch, Mode::kScoring, vectors, scores); });
    device_.download(&all.values[first * classes_], scores.data, sizeof(float) * (end - first) * classes_);
    first = end;
  }
  return all;
}

std::vector<float> TextNetwork::attention_weights(const Statement& statement) {
  // Not replayed, or the network's views would be those of the last pass that was recorded.
  plan_.add(statement);
  const Batch batch = plan_.send(1, resident_);
  network_->forward(batch, Mode::kScoring, vectors_of(batch),
                    scores_memory_.shaped(batch.ragged.statements(), classes_));
  return download(device_, network_->attention_weights().rows(0, std::ssize(statement) * std::ssize(statement)));
}

void TextNetwork::prepare_to_serve() {
  constexpr Index kResidentBytes = 256 << 20;
  resident_ = network_->keep_resident(embedding_.value, kScoredTokens + max_tokens_, kResidentBytes);
}

}  // namespace faultsweep
