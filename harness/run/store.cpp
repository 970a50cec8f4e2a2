#include "harness/run/store.h"

#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/build_info.h"
#include "harness/files.h"
#include "harness/sweep/field.h"

namespace faultsweep {
namespace {

constexpr const char* kMarker = "faultsweep.json";
constexpr const char* kAside = "replaced";

}  // namespace

// The objective counts because it picks a network's epoch.
TrialKeys::TrialKeys(const Sweep& sweep, const Dataset& dataset, const std::string& device_kind)
    : common_(fmt::format("{} {} {} {}", kCodeHash, dataset.hash, sweep.objective.name, device_kind)) {}

std::string TrialKeys::operator()(const Params& params, std::uint32_t seed) {
  std::string text = fmt::format("{} {} {}", common_, seed, json_text(json_of(params)));
  for (const ParamSpec& spec : model_named(params.text("model")).params) {
    if (!spec.or_file || std::ranges::count(spec.choices, params.text(spec.name)) > 0) continue;
    std::string& hash = file_hashes_[params.text(spec.name)];
    if (hash.empty()) hash = hash_of_file(params.text(spec.name));
    text += hash;
  }
  return hash_of(text).substr(0, 20);
}

Store::Store(std::filesystem::path folder, std::string sweep_name)
    : folder_(std::move(folder)), sweep_name_(std::move(sweep_name)) {
  const auto refuse = [&](const std::string& why) {
    return InputError("{} {}; choose another folder with --out", folder_.string(), why);
  };
  if (std::filesystem::exists(folder_) && !std::filesystem::is_directory(folder_)) throw refuse("is a file");
  if (!std::filesystem::exists(folder_ / kMarker)) {
    for (const char* name : {"summary.json", "summary.csv", "plan.json", "best.model", "report.html"}) {
      if (std::filesystem::exists(folder_ / name))
        throw refuse(fmt::format("holds a {} that a sweep would overwrite", name));
    }
    return;
  }
  try {
    const Json marker = Json::parse(read_file(folder_ / kMarker, 1 << 20));
    if (marker.at("format") > kRecordFormat) throw refuse("was written by a newer faultsweep");
    const std::string other = marker.at("name");
    if (other != sweep_name_)
      throw refuse(fmt::format("holds the results of sweep {}, not of {}", quote(other), quote(sweep_name_)));
  } catch (const Json::exception&) {
    throw refuse(fmt::format("holds a {} that does not name its sweep", kMarker));
  }
}

Store::Store(std::filesystem::path folder) : folder_(std::move(folder)) {
  if (!is_results(folder_)) throw InputError("{} is not a results folder: it has no {}", folder_.string(), kMarker);
}

bool Store::is_results(const std::filesystem::path& folder) { return std::filesystem::exists(folder / kMarker); }

void Store::claim() const {
  std::error_code error;
  for (const char* inner : {"trials", "models", "."}) {
    std::filesystem::create_directories(folder_ / inner, error);
    if (error) throw InputError("cannot create {}: {}", folder_.string(), error.message());
    remove_partial_files(folder_ / inner);
  }
  write_file(folder_ / kMarker, json_text({{"format", kRecordFormat}, {"name", sweep_name_}}) + '\n');
}

const TrialOutcome* Store::find(const std::string& key, std::map<std::string, TrialOutcome>& known) const {
  if (const auto found = known.find(key); found != known.end()) return &found->second;
  if (!std::filesystem::exists(record_path(key))) return nullptr;
  try {
    const Json found = record(key);
    expect(found.value("key", key) == key);
    return &known.emplace(key, TrialOutcome(found)).first->second;
  } catch (const std::exception&) {
    if (damaged_.insert(key).second)
      fmt::print(stderr, "note: {} is damaged, so its trial has to run again\n", record_path(key).string());
    return nullptr;
  }
}

Json Store::record(const std::string& key) const { return read_json(record_path(key)); }

std::vector<std::string> Store::keys() const {
  std::vector<std::string> all;
  for (const auto& entry : std::filesystem::directory_iterator(folder_ / "trials")) {
    if (entry.path().extension() == ".json") all.push_back(entry.path().stem());
  }
  return all;
}

void Store::set_aside(const std::vector<std::string>& keys) const {
  if (!keys.empty()) std::filesystem::create_directories(folder_ / kAside);
  for (const std::string& key : keys) {
    for (const auto& path : {model_path(key), record_path(key)}) {
      if (std::filesystem::exists(path)) std::filesystem::rename(path, folder_ / kAside / path.filename());
    }
  }
}

void Store::bring_back(const std::vector<std::string>& keys) const {
  for (const std::string& key : keys) {
    for (const auto& path : {model_path(key), record_path(key)}) {
      const auto aside = folder_ / kAside / path.filename();
      if (std::filesystem::exists(aside) && !std::filesystem::exists(record_path(key)))
        std::filesystem::rename(aside, path);
    }
  }
}

void Store::withdraw() const {
  for (const char* name : {"best.model", "report.html"}) std::filesystem::remove(folder_ / name);
}

void Store::publish_best(const SweepOutcome& outcome) const {
  const auto [stage, index] = outcome.best();
  const ConfigurationOutcome* best = stage == nullptr ? nullptr : &stage->configurations[index];
  const auto saved = best == nullptr ? "" : model_path(best->keys[best->best_trial(outcome.objective)]);
  if (std::filesystem::exists(saved)) return write_file(folder_ / "best.model", read_file(saved, SIZE_MAX));
  std::filesystem::remove(folder_ / "best.model");
}

void Store::write(const std::string& key, const Json& record) const {
  write_file(record_path(key), json_text(record, 1) + '\n');
}

Json Store::add_timing(const std::string& key, const Json& timing) const {
  Json timed = record(key);
  timed.at("timing").update(timing);
  write(key, timed);
  return timed;
}

}  // namespace faultsweep
