#include <cmath>

#include "baselines/registry.h"
#include "harness/bench/suite.h"
#include "harness/run/trial.h"
#include "kernels/stopwatch.h"
#include "models/sensor/resampling.h"
#include "models/text/word2vec.h"

namespace faultsweep {
namespace {

/// A budget of so many training steps or colony cycles.
Budget steps(int count) {
  return {1, [count](double) mutable { return count-- > 0; }};
}

/// The training rows alone, with nothing prepared yet.
TrainingData without_validation(const Dataset& dataset) {
  const TrainingData& data = dataset.training;
  return {data.train, {}, data.class_names, data.feature_names, data.normal};
}

/// Word vectors from noise: word2vec has its own benchmark, and what they hold does not change a step's time.
Params quick_to_start(Params params) {
  if (params.contains("embeddings")) params["embeddings"] = std::string("random");
  return params;
}

void time_steps(Suite& suite, benchmark::State& state, const Params& given, const TrainingData& data) {
  Params params = given;
  params["epochs"] = Index{1} << 30;
  const auto classifier = model_named(params.text("model")).make(suite.device, params, 0);
  // Past the first steps, in which buffers grow and a GPU records its graphs.
  double samples = classifier->fit(data, steps(suite.device.is_gpu() ? 64 : 4)).facts.at("train_samples");
  suite.time(state, [&] {
    const double before = std::exchange(samples, classifier->fit(data, steps(1)).facts.at("train_samples"));
    return Done{static_cast<Index>(samples - before), suite.device.product_flops};
  });
}

/// From the raw rows, so with their scaling or TF-IDF.
void time_whole_fits(Suite& suite, benchmark::State& state, const Params& params, const TrainingData& given) {
  TrainingData data = given;
  double evaluations = 0;
  double search_seconds = 0;
  suite.time(state, [&] {
    data.shared = std::make_shared<SharedWork>();
    const FitReport report = model_named(params.text("model")).make(suite.device, params, 0)->fit(data, {});
    if (std::isfinite(report.evaluations_per_s)) {
      evaluations += report.facts.at("evaluations");
      search_seconds += report.facts.at("evaluations") / report.evaluations_per_s;
    }
    return Done{data.train.size(), suite.device.product_flops, 0, true};
  });
  if (evaluations > 0) state.counters["evaluations_per_s"] = evaluations / search_seconds;
}

/// A loaded model, and rows for it.
struct Served {
  Served(Loaded model, const Rows& given) : loaded(std::move(model)) {
    for (; count < 2048; count += given.size()) {
      texts.insert(texts.end(), given.texts.begin(), given.texts.end());
      features.insert(features.end(), given.features.data, given.features.data + given.features.size());
    }
  }
  Rows rows() const { return {texts, view_of(features, count, features.size() / count)}; }

  Loaded loaded;
  // Repeated to fill the largest batch.
  Index count = 0;
  std::vector<std::string> texts;
  std::vector<double> features;
};

void time_inference(Suite& suite, benchmark::State& state, const Served& served, Index batch) {
  const Rows rows = served.rows();
  Index first = 0;
  const auto predict = [&] {
    first = (first + batch) % (rows.size() - batch);
    const Scores scores = served.loaded.classifier->scores(rows.slice(first, batch));
    for (Index row = 0; row < batch; ++row) {
      int label = scores.label(row);
      benchmark::DoNotOptimize(label);
    }
    return Done{batch, suite.device.product_flops, 0, rows.texts.empty()};
  };
  std::vector<double> seconds = suite.time(state, predict);
  // A 99th percentile needs a hundred samples. A batch too slow for that gets as many as two more seconds allow.
  for (const Stopwatch watch; seconds.size() < 100 && watch.seconds() < 2;)
    seconds.push_back(suite.device.seconds(predict));
  state.counters["samples"] = static_cast<double>(seconds.size());
  std::ranges::sort(seconds);
  for (const int percent : {50, 90, 99}) {
    state.counters["p" + std::to_string(percent) + "_us"] =
        1e6 * seconds[ceil_div(std::ssize(seconds) * percent, 100) - 1];
  }
  state.counters["load_ms"] = 1e3 * served.loaded.seconds;
}

/// `serve` is called once for all the batch sizes, and only one model is loaded at a time.
void add_predictions(Suite& suite, const std::string& name, const std::function<Served()>& serve) {
  for (Index batch = 1; batch <= 1024; batch *= 4) {
    suite.add(fmt::format("predict/{}/batch:{}", name, batch), [&suite, name, serve, batch](benchmark::State& state) {
      if (suite.kept_for != name) {
        suite.kept.reset();
        suite.kept = std::make_shared<Served>(serve());
        suite.kept_for = name;
      }
      time_inference(suite, state, *std::static_pointer_cast<Served>(suite.kept), batch);
    });
  }
}

}  // namespace

void add_model_benchmarks(Suite& suite, const Params& given, const Dataset& dataset) {
  const Params params = quick_to_start(given);
  const ModelSpec& model = model_named(params.text("model"));
  const std::string name = model.name + (model.reads != Reads::kEither ? ""
                                         : dataset.training.is_text()  ? "/text"
                                                                       : "/numeric");
  const bool in_steps = params.contains("epochs");
  suite.add((in_steps ? "train_step/" : "fit/") + name, [&suite, &dataset, params, in_steps](benchmark::State& state) {
    (in_steps ? time_steps : time_whole_fits)(suite, state, params, without_validation(dataset));
  });
  add_predictions(suite, name, [&suite, &dataset, &model, params] {
    const auto trained = model.make(suite.device, params, 0);
    trained->fit(without_validation(dataset), steps(2));
    return Served(timed_load(params, trained->state(), suite.device), dataset.test.rows());
  });
}

void add_saved_model_benchmarks(Suite& suite, const SavedModel& model, const Rows& rows) {
  add_predictions(suite, model.spec().name,
                  [&suite, &model, rows] { return Served(timed_load(model.params, model.state, suite.device), rows); });
}

void add_preparation_benchmarks(Suite& suite, const Params& params, const Dataset& dataset) {
  if (dataset.training.is_text()) {
    suite.add("prepare/word2vec", [&suite, &dataset, params](benchmark::State& state) {
      const auto corpus = corpus_of(dataset.training, params.whole("max_tokens"));
      Index tokens = 0;
      for (const Statement& statement : corpus->train) tokens += std::ssize(statement);
      suite.time(state, [&] {
        word2vec(*corpus, params.whole("embedding_dim"), 0);
        return Done{tokens * kWord2vecPasses};
      });
    });
    return;
  }
  suite.add("prepare/resampling", [&suite, &dataset, mixed = params](benchmark::State& state) mutable {
    if (mixed.text("resample") == "none") mixed["resample"] = std::string("mixed");
    TrainingData data = without_validation(dataset);
    suite.time(state, [&] {
      data.shared = std::make_shared<SharedWork>();
      prepare_rows(suite.device, data, mixed, 0);
      return Done{data.train.size()};
    });
  });
}

}  // namespace faultsweep
