#include "harness/sweep/configurations.h"

#include <nlohmann/json.hpp>
#include <set>

#include "baselines/registry.h"
#include "harness/files.h"
#include "harness/sweep/field.h"
#include "models/input_error.h"

namespace faultsweep {
namespace {

Params overlaid(Params base, const Params& over) {
  for (const auto& [name, value] : over) base[name] = value;
  return base;
}

/// The axes that --set has not pinned.
std::vector<const Axis*> free_axes(const Sweep& sweep, const Grid& grid) {
  std::vector<const Axis*> axes;
  for (const Axis& axis : grid) {
    if (!sweep.pinned.contains(axis.name)) axes.push_back(&axis);
  }
  return axes;
}

double points_in(const std::vector<const Axis*>& axes) {
  double points = 1;
  for (const Axis* axis : axes) points *= static_cast<double>(axis->values.size());
  return points;
}

void check_against(const TrainingData& data, const Params& params) {
  const ModelSpec& model = model_named(params.text("model"));
  if (!model.takes(data.is_text())) {
    throw InputError("model {} reads {}", quote(model.name),
                     model.takes(true)
                         ? "statements, but the table has no text column; name it in data.text"
                         : "numeric features, but the table has a text column; list the features in data.features");
  }
  model.check(params, data);
}

}  // namespace

Proposals::Proposals(const Sweep& sweep, const SweepStage& stage, const std::vector<Configuration>& starts, bool text)
    : sweep_(sweep), stage_(stage), text_(text) {
  const Sampler sampler(free_axes(sweep, stage.grids[0]), stage.search.seed);
  for (const Configuration& start : starts) walks_.push_back({overlaid(start.given, stage.params), sampler});
  if (starts.empty()) walks_.push_back({overlaid(sweep.params, stage.params), sampler});
}

Configuration Proposals::resolve(const Params& base, const Params& point) const {
  const Params all = overlaid(overlaid(base, point), sweep_.pinned);
  if (!all.contains("model"))
    throw InputError("stage {} has a configuration without a model; set params.model", quote(stage_.name));
  Configuration configuration{base, model_named(all.text("model")).resolved(all, text_)};
  for (const auto& [name, value] : configuration.params) {
    if (all.contains(name)) configuration.given[name] = value;
  }
  return configuration;
}

bool Proposals::add(const Params& base, const Params& point, std::vector<Configuration>& out) {
  Configuration configuration = resolve(base, point);
  const bool is_new = seen_.insert(hash_of(json_text(json_of(configuration.params)))).second;
  if (is_new) out.push_back(std::move(configuration));
  return is_new;
}

void Proposals::add_grids(const Params& base, std::vector<Configuration>& out) {
  for (const Grid& grid : stage_.grids) {
    const std::vector<const Axis*> axes = free_axes(sweep_, grid);
    const auto points = static_cast<std::size_t>(points_in(axes));
    for (std::size_t index = 0; index < points; ++index) {
      Params point;
      std::size_t span = points;
      for (const Axis* axis : axes) {
        span /= axis->values.size();
        point[axis->name] = axis->values[index / span % axis->values.size()];
      }
      add(base, point, out);
    }
  }
}

bool Proposals::add_one(Walk& walk, const std::vector<Sampler::Point>& candidates, std::vector<Configuration>& out) {
  constexpr std::size_t kRandomTries = 1000;
  for (std::size_t i = 0; i < candidates.size() + kRandomTries; ++i) {
    const Sampler::Point point = i < candidates.size() ? candidates[i] : walk.sampler.at_random();
    if (!add(walk.base, walk.sampler.params_at(point), out)) continue;
    walk.tried.emplace_back(point, seen_.size() - 1);
    return true;
  }
  return false;
}

std::vector<Configuration> Proposals::all() {
  std::vector<Configuration> out;
  for (Walk& walk : walks_) {
    if (stage_.search.method == Method::kGrid) add_grids(walk.base, out);
    while (std::ssize(walk.tried) < stage_.search.budget && add_one(walk, {}, out)) continue;
  }
  return out;
}

std::vector<Configuration> Proposals::next(std::span<const Merit> merits) {
  constexpr Index kRandomStart = 10;
  const Search& search = stage_.search;
  if (search.method != Method::kTpe) return merits.empty() ? all() : std::vector<Configuration>();
  std::vector<Configuration> out;
  for (Walk& walk : walks_) {
    auto tried = walk.tried;
    std::ranges::stable_sort(tried, &Merit::beats, [&](const auto& entry) { return merits[entry.second]; });
    std::vector<Sampler::Point> ranked;
    ranked.reserve(tried.size());
    for (auto& [point, place] : tried) ranked.push_back(std::move(point));
    const Index end = std::min(
        search.budget, std::ssize(ranked) + (ranked.empty() ? std::max(kRandomStart, search.batch) : search.batch));
    while (std::ssize(walk.tried) < end && add_one(walk, ranked.empty() ? ranked : walk.sampler.promising(ranked), out))
      continue;
  }
  return out;
}

std::vector<Configuration> Proposals::assumed() const {
  std::vector<Configuration> winners;
  for (const Walk& walk : walks_) {
    for (const Params& point : stage_.assumed) winners.push_back(resolve(walk.base, point));
  }
  return winners;
}

std::vector<std::vector<Configuration>> preview(const Sweep& sweep, const TrainingData& data) {
  std::vector<std::vector<Configuration>> stages;
  std::vector<std::vector<Configuration>> possible;
  double trials = 0;
  for (const SweepStage& stage : sweep.stages) {
    std::vector<Configuration> starts;
    if (stage.parent) {
      const std::vector<Configuration>& parent = stages[*stage.parent];
      for (const auto& group : groups_of(sweep.stages[*stage.parent].best_by, parent))
        starts.push_back(parent[group[0]]);
    }
    const auto repeats = static_cast<double>(std::max<std::size_t>(1, starts.size()) * sweep.seeds.size());
    for (const Grid& grid : stage.grids)
      trials += repeats * (stage.search.budget > 0 ? static_cast<double>(stage.search.budget)
                                                   : points_in(free_axes(sweep, grid)));
    if (trials > kMostTrials)
      throw InputError("the sweep has {:.0f} trials by stage {}, over the limit of {:.0f}", trials, quote(stage.name),
                       kMostTrials);

    const auto& configurations = stages.emplace_back(Proposals(sweep, stage, starts, data.is_text()).all());
    const auto& labels = data.validation.labels;
    const bool can_choose = std::ranges::adjacent_find(labels, std::not_equal_to()) != labels.end();
    if (!can_choose && groups_of(stage.best_by, configurations).size() < configurations.size()) {
      throw InputError("stage {} has to choose among {} configurations, but the split leaves {}; change data.split",
                       quote(stage.name), configurations.size(),
                       labels.empty() ? "no validation rows" : "only one class in the validation rows");
    }

    // Any of the parent's configurations may win. Those are checked too, as far as that is quick.
    constexpr std::size_t kMostPossibilities = 5000;
    if (stage.parent) {
      const std::vector<Configuration>& others = possible[*stage.parent];
      const std::size_t count = std::min(others.size(), kMostPossibilities * starts.size() / configurations.size());
      starts.insert(starts.end(), others.begin(), others.begin() + count);
    }
    possible.push_back(stage.parent ? Proposals(sweep, stage, starts, data.is_text()).all() : configurations);
    std::ranges::copy(Proposals(sweep, stage, starts, data.is_text()).assumed(), std::back_inserter(possible.back()));
    for (const Configuration& configuration : possible.back()) check_against(data, configuration.params);
  }
  return stages;
}

void require_fp32(const std::vector<Configuration>& configurations) {
  for (const Configuration& configuration : configurations) {
    const Params& params = configuration.params;
    if (!params.contains("precision") || params.text("precision") == "fp32") continue;
    throw InputError("precision {} needs a GPU, and this run is on the CPU; use --set params.precision=fp32",
                     quote(params.text("precision")));
  }
}

std::vector<std::vector<std::size_t>> groups_of(const std::vector<std::string>& best_by,
                                                const std::vector<Configuration>& configurations) {
  std::map<Params, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < configurations.size(); ++index) {
    Params key;
    for (const std::string& name : best_by) {
      if (configurations[index].params.contains(name)) key[name] = configurations[index].params.at(name);
    }
    const auto [group, is_new] = numbers.emplace(key, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(index);
  }
  return groups;
}

std::vector<std::string> varied_params(const std::vector<Configuration>& configurations) {
  Params first;
  std::set<std::string> varied;
  for (const Configuration& configuration : configurations) {
    for (const auto& [name, value] : configuration.params) {
      if (first.try_emplace(name, value).first->second != value) varied.insert(name);
    }
  }
  varied.erase("model");
  std::vector<std::string> names = {"model"};
  names.insert(names.end(), varied.begin(), varied.end());
  return names;
}

std::string describe(const Params& params, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (params.contains(name)) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, text_of(params.at(name)));
  }
  return text;
}

}  // namespace faultsweep
