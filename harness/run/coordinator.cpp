#include "harness/run/coordinator.h"

#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/data/description.h"
#include "harness/model/model_file.h"
#include "harness/run/plan.h"
#include "harness/run/summary.h"

namespace faultsweep {

Coordinator::Coordinator(const Sweep& sweep, const Dataset& dataset, Scheduler& scheduler, const Store& store,
                         RunScope scope)
    : sweep_(sweep),
      dataset_(dataset),
      scheduler_(scheduler),
      store_(store),
      scope_(std::move(scope)),
      keys_(sweep, dataset, scheduler.device().kind()),
      outcome_{sweep.name,
               sweep.description,
               sweep.objective,
               sweep.seeds,
               std::make_shared<Json>(describe(dataset)),
               packed_labels(dataset.labels(kTest), dataset.training.classes())} {
  outcome_.last_stage = sweep.stages[scope_.stages.back()].name;
  for (const std::string& line : data_sentences(*outcome_.data)) fmt::print(stderr, "{}\n", line);
}

const SweepOutcome& Coordinator::run() {
  const bool sharded = scope_.shard.count > 1 || scope_.trials_only;
  std::map<std::size_t, std::vector<Configuration>> winners;
  for (std::size_t index = 0; index < sweep_.stages.size(); ++index) {
    const SweepStage& stage = sweep_.stages[index];
    active_ = std::ranges::count(scope_.stages, index) > 0;
    if (stage.parent && winners[*stage.parent].empty()) {
      if (active_)
        fmt::print(stderr, "{}: skipped, because stage {} has no winner\n", stage.name,
                   quote(sweep_.stages[*stage.parent].name));
      continue;
    }
    Proposals proposals(sweep_, stage, stage.parent ? winners[*stage.parent] : std::vector<Configuration>(),
                        dataset_.training.is_text());
    const bool whole = fill_stage(stage, proposals);
    const StageOutcome& result = outcome_.stages.back();
    if (!active_ && (!whole || result.winners.empty())) {
      winners[index] = proposals.assumed();
      std::vector<std::string> names;
      for (const auto& [name, value] : stage.assumed.empty() ? Params() : stage.assumed[0]) names.push_back(name);
      for (const Configuration& assumed : winners[index]) {
        if (!starts_from(sweep_, scope_.stages.back(), index)) break;
        outcome_.assumptions.push_back(
            fmt::format("{} has not run, so {} stands in for its winner", stage.name, describe(assumed.params, names)));
        fmt::print(stderr, "note: {}\n", outcome_.assumptions.back());
      }
      outcome_.stages.pop_back();
      continue;
    }
    if (!whole || (active_ && !sharded && !serve(result))) {
      if (scheduler_.stop().reason() != nullptr) {
        stopped_ = scheduler_.stop().reason();
      } else if (index != scope_.stages.back()) {
        stopped_ = fmt::format("other shards have yet to finish stage {}", quote(stage.name));
      }
      outcome_.all_planned = index == scope_.stages.back();
      outcome_.interrupted = whole;
      return outcome_;
    }
    for (const std::size_t winner : result.winners)
      winners[index].push_back(result.configurations[winner].configuration);
  }
  if (scope_.trials_only) return outcome_;
  // Shards leave this to whichever sees the sweep whole, when the others have stopped running.
  outcome_.interrupted =
      sharded && !std::ranges::all_of(outcome_.stages, [&](const StageOutcome& stage) { return serve(stage); });
  if (outcome_.interrupted) stopped_ = scheduler_.stop().reason();
  outcome_.interrupted |= !saved_every_winner_;
  outcome_.all_planned = true;
  return outcome_;
}

bool Coordinator::fill_stage(const SweepStage& stage, Proposals& proposals) {
  StageOutcome& result = outcome_.stages.emplace_back(StageOutcome{
      stage.name, stage.best_by, stage.search.method != Method::kGrid, stage.search.adaptive(), stage.study});
  since_checkpoint_.reset();
  std::vector<Merit> merits;
  bool whole = true;
  for (auto batch = proposals.next(merits); !batch.empty(); batch = proposals.next(merits)) {
    std::vector<std::size_t> added;
    for (Configuration& configuration : batch) {
      added.push_back(result.configurations.size());
      result.configurations.push_back({std::move(configuration), {}, {}});
    }
    whole = stage.search.halving_factor > 0 ? halve(stage) : fill(added);
    if (!whole) break;
    for (const std::size_t index : added) merits.push_back(result.configurations[index].merit(sweep_.objective));
    if (progress_) progress_->expect((stage.search.budget - std::ssize(merits)) * std::ssize(sweep_.seeds));
  }
  progress_.reset();
  result.judge(sweep_.objective);
  return whole;
}

// A shorter fit is the start of a longer one, so each rung is an ordinary trial with fewer epochs.
bool Coordinator::halve(const SweepStage& stage) {
  StageOutcome& result = outcome_.stages.back();
  result.judge(sweep_.objective);
  const Index factor = stage.search.halving_factor;
  const std::vector<ConfigurationOutcome> full = result.configurations;
  std::vector<std::vector<std::size_t>> rivals = result.groups;
  for (Index length = stage.search.halving_start;; length *= factor) {
    std::vector<std::size_t> rung;
    for (std::vector<std::size_t>& group : rivals) {
      std::erase_if(group, [&](std::size_t index) {
        const std::string& name = model_named(full[index].params().text("model")).length;
        return result.configurations[index].dropped || name.empty() ||
               full[index].params().whole(name) < factor * length;
      });
      if (group.size() > 1) rung.insert(rung.end(), group.begin(), group.end());
    }
    if (rung.empty()) break;
    for (const std::size_t index : rung) {
      Params& params = result.configurations[index].configuration.params;
      params[model_named(params.text("model")).length] = length;
    }
    const bool whole = fill(rung);
    std::set<std::size_t> kept;
    for (const auto& group : whole ? rivals : decltype(rivals)())
      std::ranges::copy(ranking(result, group, sweep_.objective, ceil_div(std::ssize(group), factor)),
                        std::inserter(kept, kept.end()));
    for (const std::size_t index : rung) {
      if (kept.contains(index)) result.configurations[index] = full[index];
      result.configurations[index].dropped = !kept.contains(index);
    }
    if (!whole) return false;
  }
  std::vector<std::size_t> left = result.all();
  std::erase_if(left, [&](std::size_t index) { return result.configurations[index].dropped; });
  return fill(left);
}

bool Coordinator::fill(const std::vector<std::size_t>& indices) {
  StageOutcome& stage = outcome_.stages.back();
  std::vector<Trial> missing;
  std::size_t place = 0;
  for (const std::size_t index : indices) {
    ConfigurationOutcome& result = stage.configurations[index];
    result.keys.clear();
    for (const std::uint32_t seed : sweep_.seeds) {
      const std::string& key = result.keys.emplace_back(keys_(result.params(), seed));
      // Shards cannot wait for each other within a stage, so the first takes all of one that goes in rounds.
      const bool mine = (stage.adaptive ? 0 : place++ % scope_.shard.count) == scope_.shard.index;
      if (!active_ || !mine || ran_.contains(key)) continue;
      const TrialOutcome* earlier = scope_.fresh ? nullptr : store_.find(key, outcome_.records);
      if (earlier != nullptr && !earlier->error) {
        counts_.reused += reused_.insert(key).second ? 1 : 0;
      } else {
        missing.push_back({key, result.params(), seed});
      }
    }
  }
  run_trials(missing);

  std::set<std::string> unrun;
  for (const Trial& trial : missing) {
    if (!ran_.contains(trial.key)) unrun.insert(trial.key);
  }
  bool whole = true;
  for (const std::size_t index : indices) {
    ConfigurationOutcome& result = stage.configurations[index];
    result.trials.clear();
    for (const std::string& key : result.keys) {
      const TrialOutcome* trial =
          result.trials.emplace_back(unrun.contains(key) ? nullptr : store_.find(key, outcome_.records));
      for (const std::string& note : trial != nullptr && active_ ? trial->notes : std::vector<std::string>()) {
        if (notes_.insert(note).second) fmt::print(stderr, "note: {}\n", note);
      }
    }
    whole &= result.whole();
  }
  return whole;
}

void Coordinator::checkpoint() {
  if (since_checkpoint_ && since_checkpoint_->seconds() < 10) return;
  store_.withdraw();
  write_plan(outcome_, store_);
  StageOutcome unfinished = std::move(outcome_.stages.back());
  outcome_.stages.pop_back();
  write_summary(outcome_, store_.folder());
  outcome_.stages.push_back(std::move(unfinished));
  since_checkpoint_.emplace();
}

void Coordinator::run_trials(const std::vector<Trial>& trials) {
  constexpr std::size_t kFailuresShown = 10;
  if (trials.empty()) return;
  checkpoint();
  StageOutcome& stage = outcome_.stages.back();
  if (!progress_) progress_.emplace(stage.name);
  progress_->add(trials.size());
  const auto finished = [&](const Trial& trial, const Json& record) {
    store_.write(trial.key, record);
    const TrialOutcome& outcome = outcome_.records.insert_or_assign(trial.key, TrialOutcome(record)).first->second;
    ran_.insert(trial.key);
    ++counts_.ran;
    progress_->finish_one();
    if (!outcome.error || ++counts_.failed > kFailuresShown) return;
    progress_->say(fmt::format("failed: {} seed={}: {}", describe(trial.params, varied_params(stage.plain())),
                               trial.seed, *outcome.error));
  };
  scheduler_.run(trials, {finished, [&](double under_way) { progress_->show(under_way); }});
}

bool Coordinator::serve(const StageOutcome& stage) {
  constexpr std::size_t kRunnersUp = 6;
  const bool timed = std::ranges::find(sweep_.stages, stage.name, &SweepStage::name)->timed;
  const auto each = [&](const std::vector<std::size_t>& indices, bool winners, bool if_at_hand) {
    return std::ranges::all_of(
        indices, [&](std::size_t index) { return serve(stage.configurations[index], winners, if_at_hand); });
  };
  std::vector<std::size_t> others = timed ? stage.all() : ranking(stage, stage.all(), sweep_.objective, kRunnersUp);
  for (const auto& group : groups_of({"model"}, stage.plain()))
    std::ranges::copy(ranking(stage, group, sweep_.objective, 1), std::back_inserter(others));
  return each(stage.winners, true, false) && each(others, false, !timed);
}

bool Coordinator::serve(const ConfigurationOutcome& result, bool is_winner, bool if_at_hand) {
  if (!result.ok()) return true;
  const std::size_t best = result.best_trial(sweep_.objective);
  const std::string& key = result.keys[best];
  const bool to_save = is_winner && !holds_model_for(store_.model_path(key), dataset_);
  const bool timed = std::isfinite(result.trials[best]->quiet.single_row_latency_us);
  if (!to_save && (timed || (if_at_hand && !ran_.contains(key)))) return true;
  constexpr double kQuickFit = 0.1;
  const bool slow = result.trials[best]->timing[0] > kQuickFit;
  const Json timing = scheduler_.serve({key, result.params(), sweep_.seeds[best]},
                                       to_save ? store_.model_path(key) : "", if_at_hand && slow);
  if (timing.is_null()) return false;
  if (timing.contains("error")) {
    fmt::print(stderr, "note: the model of trial {} could not be {}: {}\n", key, to_save ? "saved" : "timed",
               timing.at("error").get<std::string>());
    saved_every_winner_ &= !to_save;
  } else if (!timing.empty()) {
    outcome_.records.at(key) = TrialOutcome(store_.add_timing(key, timing));
  }
  return true;
}

}  // namespace faultsweep
