#include "models/sensor/elm.h"

#include <numeric>

#include "models/sensor/colony_search.h"
#include "models/sensor/online_ridge.h"
#include "models/sensor/resampling.h"

namespace faultsweep {
namespace {

/// Rows whose hidden layer is held at a time.
constexpr Index kTileRows = 2048;

/// All three models. Its parameters say whether it learns in chunks, and whether a colony finds its input weights.
class Elm final : public Classifier {
 public:
  Elm(Device& device, Params params, std::uint32_t seed)
      : device_(device), params_(std::move(params)), seed_(seed), nodes_(params_.whole("hidden_nodes")) {}

  FitReport fit(const TrainingData& data, const Budget& budget) override {
    const auto prepared = prepare_rows(device_, data, params_, seed_);
    FitReport report = prepared->report;
    scaling_ = prepared->scaling;
    std::vector<double> weights(nodes_ * (data.feature_names.size() + 1));
    if (params_.contains("cycles")) {
      if (search_ == nullptr)
        search_ = std::make_unique<ColonySearch>(device_, prepared->rows, data.classes(), params_, seed_);
      weights = search_->run(budget, report);
    } else {
      for (Index weight = 0; weight < std::ssize(weights); ++weight)
        weights[weight] = drawn_weight(seed_, 0, 0, weight);
      report.finished = true;
    }
    set_input_weights(weights);
    OnlineRidge ridge(nodes_, data.classes(), params_.real("ridge_c"));
    hidden_sums_.assign(nodes_, 0);
    learn_output_weights(ridge, prepared->rows, data.classes(), "initial_rows");
    return report;
  }

  FitReport update(const TrainingData& data) override {
    const PreparedRows prepared = prepare_rows(device_, data, params_, seed_, scaling_);
    const Index known = std::ssize(beta_) / nodes_;
    OnlineRidge ridge(view_of(information_, nodes_, nodes_), view_of(beta_, known, nodes_));
    // No earlier row was of a new class, so each had the target −1 for it.
    std::vector<double> against(nodes_);
    std::ranges::transform(hidden_sums_, against.begin(), std::negate());
    for (Index label = known; label < data.classes(); ++label) ridge.add_output(view_of(against));
    learn_output_weights(ridge, prepared.rows, data.classes(), "chunk_rows");
    return prepared.report;
  }

  Scores scores(const Rows& rows) override {
    Scores scores{std::ssize(beta_) / nodes_};
    scores.values.resize(rows.size() * scores.classes);
    for (Index first = 0; first < rows.size(); first += kTileRows) {
      const Index count = std::min(kTileRows, rows.size() - first);
      const std::vector<double> scaled = scaling_(rows.features.rows(first, count));
      const std::vector<double> hidden = hidden_layer(view_of(scaled, count, rows.features.shape[1]));
      std::vector<double> outputs(count);
      for (Index label = 0; label < scores.classes; ++label) {
        std::ranges::fill(outputs, 0);
        for (Index node = 0; node < nodes_; ++node) {
          for (Index row = 0; row < count; ++row)
            outputs[row] += beta_[label * nodes_ + node] * hidden[node * count + row];
        }
        // Targets are ±1, and scores 0 and 1.
        for (Index row = 0; row < count; ++row)
          scores.values[(first + row) * scores.classes + label] = static_cast<float>((outputs[row] + 1) / 2);
      }
    }
    return scores;
  }

  State state() override {
    State state{{"input_weights", {{nodes_, input_weights_.shape[1]}, download(device_, input_weights_)}},
                {"output_weights", {{std::ssize(beta_) / nodes_, nodes_}, beta_}},
                {"information", {{nodes_, nodes_}, information_}},
                {"hidden_sums", {{nodes_}, hidden_sums_}}};
    scaling_.save(state);
    return state;
  }

  void load(const State& state) override {
    scaling_ = Scaling(state);
    set_input_weights(state.at("input_weights").as<double>());
    beta_ = state.at("output_weights").as<double>();
    information_ = state.at("information").as<double>();
    hidden_sums_ = state.at("hidden_sums").as<double>();
    expect(std::ssize(information_) == nodes_ * nodes_ && std::ssize(hidden_sums_) == nodes_ &&
           std::ssize(beta_) % nodes_ == 0);
  }

 private:
  void set_input_weights(const std::vector<double>& weights) {
    input_weights_ = weights_memory_.holding(weights, nodes_, std::ssize(weights) / nodes_);
  }

  /// [node, row], on the host.
  std::vector<double> hidden_layer(In64<2> scaled) {
    const HiddenLayer op{input_weights_, upload_inputs(inputs_memory_, scaled),
                         hidden_memory_.shaped(nodes_, scaled.shape[0])};
    device_.run(op);
    return download(device_, op.hidden);
  }

  void learn_output_weights(OnlineRidge& ridge, const LabelledRows& rows, Index classes, const char* first_chunk) {
    const bool chunked = params_.contains("chunk_rows");
    Index chunk_end = chunked ? params_.whole(first_chunk) : rows.size();
    for (Index first = 0; first < rows.size(); first += kTileRows) {
      const Index count = std::min(kTileRows, rows.size() - first);
      const std::vector<double> hidden = hidden_layer(rows.rows().features.rows(first, count));
      for (Index node = 0; node < nodes_; ++node)
        hidden_sums_[node] += std::reduce(&hidden[node * count], &hidden[node * count] + count);
      std::vector<double> targets(count * classes, -1);
      for (Index row = 0; row < count; ++row) targets[row * classes + rows.labels[first + row]] = 1;
      for (Index row = 0; row < count;) {
        const Index taken = std::min(count, chunk_end - first) - row;
        ridge.add(view_of(hidden, nodes_, count).columns(row, taken),
                  view_of(targets, count, classes).rows(row, taken));
        row += taken;
        if (first + row < std::min(chunk_end, rows.size())) continue;
        ridge.end_chunk();
        if (chunked) chunk_end += params_.whole("chunk_rows");
      }
    }
    beta_ = ridge.beta();
    information_ = ridge.information();
  }

  Device& device_;
  Params params_;
  std::uint32_t seed_;
  Index nodes_;
  Scaling scaling_;
  std::unique_ptr<ColonySearch> search_;
  Buffer<double> weights_memory_{device_};
  Buffer<double> inputs_memory_{device_};
  Buffer<double> hidden_memory_{device_};
  In64<2> input_weights_;
  std::vector<double> beta_;
  // What the recursion needs in order to go on with more rows, and with more classes.
  std::vector<double> information_;
  std::vector<double> hidden_sums_;
};

Index trial_bytes(const Params& params, const TrainingData& data) {
  const Index rows = most_prepared_rows(params, data);
  const Index nodes = params.whole("hidden_nodes");
  const Index search = params.contains("cycles") ? ColonySearch::bytes(params, rows, data.classes()) : 0;
  return search + 8 * (3 * rows * std::ssize(data.feature_names) + nodes * (2 * kTileRows + 4 * nodes));
}

ModelSpec model(std::string name, std::string summary, const ParamSpecs& more) {
  const ParamSpecs layer = {
      whole_param("hidden_nodes", 15, 1, 2000, "Sigmoid nodes in the hidden layer"),
      real_param("ridge_c", 1e4, 1e-6, 1e12, "C of the ridge I/C; larger fits the training rows more closely")};
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = layer + more + resampling_params(),
          .make = [](Device& device, const Params& params,
                     std::uint32_t seed) { return std::make_unique<Elm>(device, params, seed); },
          .check = check_resampling,
          .bytes = trial_bytes,
          .length = std::ranges::count(more, "cycles", &ParamSpec::name) > 0 ? "cycles" : "",
          .updates = true};
}

ParamSpecs chunk_params() {
  return {whole_param("initial_rows", 100, 1, 1e9, "Rows in the first block"),
          whole_param("chunk_rows", 100, 1, 1e9, "Rows in each later chunk")};
}

}  // namespace

ModelSpec elm_model() { return model("elm", "Extreme learning machine: random input weights and one ridge solve", {}); }

ModelSpec oselm_model() { return model("oselm", "The same, learned chunk by chunk (OS-ELM)", chunk_params()); }

ModelSpec abc_oselm_model() {
  return model("abc_oselm", "OS-ELM with input weights from a bee colony; with resample mixed, MS-ABC-OSELM",
               chunk_params() + ColonySearch::params());
}

}  // namespace faultsweep
