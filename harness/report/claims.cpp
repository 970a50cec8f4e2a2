#include "harness/report/claims.h"

#include <nlohmann/json.hpp>

#include "harness/report/labels.h"

namespace faultsweep {
namespace {

constexpr int kResamples = 2000;
constexpr std::size_t kMostRivals = 50;

/// Empty if a record has none.
Predictions predictions_of(const ConfigurationOutcome& result, const Store& store, int classes, std::size_t rows) {
  Predictions all;
  for (const std::string& key : result.keys) {
    if (all.emplace_back(unpacked_labels(store.record(key).value("test_predictions", ""), classes)).size() != rows)
      return {};
  }
  return all;
}

/// The claimant first. In a comparison each group fields its best, and otherwise every configuration is a rival.
std::vector<std::size_t> contestants(const Claim& claim, const StageOutcome& stage, const NamedMetric& objective) {
  const auto best_of = [&](std::vector<std::size_t> indices, bool claimants, std::size_t count) {
    std::erase_if(indices, [&](std::size_t index) {
      const Params& params = stage.configurations[index].params();
      return matches(params, claim.better) != claimants || (!claimants && !matches(params, claim.than));
    });
    return ranking(stage, indices, objective, count);
  };

  std::vector<std::size_t> all = best_of(stage.all(), true, 1);
  if (all.empty() || claim.above) return all;
  for (const auto& group : stage.groups)
    std::ranges::copy(best_of(group, false, stage.comparison() ? 1 : kMostRivals + 1), std::back_inserter(all));
  return all.size() > 1 ? all : std::vector<std::size_t>();
}

/// Weights whose sum with the seeds' scores, or with differences of scores, is their standard error times a draw of
/// Student's t. Redrawing three seeds would give only their least to their most, which is a 75% interval.
std::vector<double> seed_multipliers(Index seeds, RandomStream& stream) {
  std::vector<double> weights(seeds);
  if (seeds == 1) return weights;
  for (double& weight : weights) weight = stream.normal();
  const double mean = statistic_of(weights).mean;
  double chi_squared = 0;
  for (Index freedom = 1; freedom < seeds; ++freedom) chi_squared += std::pow(stream.normal(), 2);
  for (double& weight : weights) weight = (weight - mean) / std::sqrt(static_cast<double>(seeds) * chi_squared);
  return weights;
}

/// Enough to tell the two sides of a claim apart.
std::string side_name(const Claim& claim, const StageOutcome& stage, std::size_t index) {
  if (!stage.comparison()) return short_name(stage, index);
  std::vector<std::string> names = stage.varied;
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(stage.best_by, name) == 0 && !claim.better.contains(name) && !claim.than.contains(name);
  });
  return values_text(stage.configurations[index].params(), names);
}

}  // namespace

std::vector<std::vector<double>> bootstrap(const std::vector<Predictions>& configurations,
                                           const std::vector<int>& truth, int classes, int normal,
                                           const NamedMetric& metric) {
  // Rows on which everything agrees count as one, with a weight.
  std::map<std::vector<int>, std::size_t> firsts;
  std::vector<std::size_t> first_like;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    std::vector<int> pattern = {truth[row]};
    for (const Predictions& predictions : configurations) {
      for (const std::vector<int>& labels : predictions) pattern.push_back(labels[row]);
    }
    first_like.push_back(firsts.try_emplace(pattern, row).first->second);
  }

  const Index seeds = std::ssize(configurations[0]);
  const auto score = [&](const std::vector<int>& labels, const std::vector<Index>& weights) {
    Confusion confusion(classes, std::vector<Index>(classes));
    for (const auto& [pattern, row] : firsts) confusion[truth[row]][labels[row]] += weights[row];
    const double value = metrics_of(std::move(confusion), normal).*metric.field;
    return std::isnan(value) ? 0 : value;
  };
  std::vector<Index> as_found(truth.size());
  for (const std::size_t row : first_like) ++as_found[row];
  std::vector<std::vector<double>> by_seed(configurations.size());
  for (std::size_t i = 0; i < configurations.size(); ++i) {
    for (const std::vector<int>& labels : configurations[i]) by_seed[i].push_back(score(labels, as_found));
  }

  RandomStream stream({0, Purpose::kBootstrap});
  std::vector<std::vector<double>> means(configurations.size(), std::vector<double>(kResamples));
  for (int resample = 0; resample < kResamples; ++resample) {
    std::vector<Index> weights(truth.size());
    for (std::size_t draw = 0; draw < truth.size(); ++draw) ++weights[stream.pick(first_like)];
    const std::vector<double> multipliers = seed_multipliers(seeds, stream);
    for (std::size_t i = 0; i < configurations.size(); ++i) {
      for (Index seed = 0; seed < seeds; ++seed)
        means[i][resample] +=
            score(configurations[i][seed], weights) / static_cast<double>(seeds) + multipliers[seed] * by_seed[i][seed];
    }
  }
  return means;
}

Verdict verdict_of(std::vector<std::vector<double>> differences, std::size_t& worst) {
  const auto at = [&](std::size_t rival, double share) {
    return differences[rival][std::lround(share * static_cast<double>(differences[rival].size() - 1))];
  };
  const double widened = 1 - 0.025 / static_cast<double>(differences.size());
  std::size_t lowest_low = 0;
  std::size_t lowest_high = 0;
  for (std::size_t rival = 0; rival < differences.size(); ++rival) {
    std::ranges::sort(differences[rival]);
    if (at(rival, 0.025) < at(lowest_low, 0.025)) lowest_low = rival;
    if (at(rival, widened) < at(lowest_high, widened)) lowest_high = rival;
  }
  const bool contradicted = at(lowest_high, widened) < 0;
  worst = contradicted ? lowest_high : lowest_low;
  return {.word = contradicted           ? "contradicted"
                  : at(worst, 0.025) > 0 ? "supported"
                                         : "cannot tell",
          .low = std::max(at(worst, 0.025), -1.0),
          .high = std::min(at(worst, widened), 1.0)};
}

Verdict judge(const Claim& claim, const StageOutcome& stage, const SweepOutcome& outcome, const Store& store) {
  if (std::ranges::any_of(stage.configurations,
                          [](const ConfigurationOutcome& result) { return !result.whole() || result.failed(); }))
    return {.against = "the stage has trials that are missing or failed"};
  const std::vector<std::size_t> indices = contestants(claim, stage, outcome.objective);
  const auto dropped = [&](const ConfigurationOutcome& result) {
    return result.dropped &&
           (matches(result.params(), claim.better) ? indices.empty()
                                                   : !claim.above && matches(result.params(), claim.than));
  };
  if (std::ranges::any_of(stage.configurations, dropped))
    return {.against = "halving dropped configurations that it compares"};
  if (indices.empty()) return {.against = "the stage lacks the configurations that it compares"};
  if (indices.size() > kMostRivals + 1)
    return {.against = fmt::format("it has over {} rivals; name fewer in \"than\"", kMostRivals)};
  const std::vector<std::string> classes = outcome.data->at("classes");
  const int count = static_cast<int>(classes.size());
  const std::vector<int> truth = unpacked_labels(outcome.test_labels, count);
  std::vector<Predictions> predictions;
  for (const std::size_t index : indices) {
    if (truth.empty() ||
        predictions.emplace_back(predictions_of(stage.configurations[index], store, count, truth.size())).empty())
      return {.against = "the records hold no predictions"};
  }

  const auto normal = std::ranges::find(classes, outcome.data->at("normal").get<std::string>()) - classes.begin();
  auto means = bootstrap(predictions, truth, count, static_cast<int>(normal), claim.metric);
  // Only reaching the level is not being above it.
  if (claim.above) means.emplace_back(kResamples, *claim.above + 1e-12);
  std::vector<std::vector<double>> differences(means.begin() + 1, means.end());
  for (std::vector<double>& rival : differences) std::ranges::transform(means[0], rival, rival.begin(), std::minus());
  std::size_t worst = 0;
  Verdict verdict = verdict_of(differences, worst);
  const auto score = [&](std::size_t place) {
    return stage.configurations[indices[place]].metric(kTest, claim.metric.name).mean;
  };
  verdict.against = claim.above ? fmt::format("{}", *claim.above) : side_name(claim, stage, indices[worst + 1]);
  verdict.claimant = side_name(claim, stage, indices[0]);
  verdict.difference = score(0) - (claim.above ? *claim.above : score(worst + 1));
  if (!claim.above && predictions[0] == predictions[worst + 1]) verdict.against += " (the same predictions)";
  return verdict;
}

}  // namespace faultsweep
