#include "harness/sweep/param_reader.h"

#include <nlohmann/json.hpp>
#include <set>

#include "baselines/registry.h"

namespace faultsweep {
namespace {

/// A value must suit every model that takes it.
Value value_of(const std::vector<ParamSpec>& declarations, const Field& field, const std::filesystem::path& folder) {
  Value value;
  for (const ParamSpec& spec : declarations) value = field.as(spec);
  const ParamSpec& spec = declarations.back();
  if (!spec.or_file || std::ranges::count(spec.choices, field.text()) > 0) return value;
  const std::filesystem::path file = std::filesystem::absolute(folder / field.text()).lexically_normal();
  if (!std::filesystem::is_regular_file(file))
    throw field.must_be(fmt::format("{} or a file, and {} is not one", listing(spec.choices), file.string()));
  return file.string();
}

/// {"from": 1, "to": 8}, with both ends included.
Json values_in_range(const Field& range) {
  range.allow_keys({"from", "to", "step", "log"});
  if (const auto log = range.find("log"); log && log->flag())
    throw InputError(
        R"({}: a logarithmic range has no step, and needs "search": "random" or "tpe"; or list the values)",
        range.path());
  const auto from = range.find("from");
  const auto to = range.find("to");
  const auto step = range.find("step");
  if (!from || !to) throw range.must_be(R"(a list, or a range such as {"from": 1, "to": 8})");
  const double first = from->real(-1e12, 1e12);
  const double last = to->real(first, 1e12);
  if (!step && (first != std::floor(first) || last != std::floor(last)))
    throw range.must_be("a range with a \"step\", as its ends are not whole numbers");
  const double stride = step ? step->real(1e-12, 1e12) : 1;
  const double count = std::floor((last - first) / stride + 1e-9) + 1;
  if (count > kMostTrials)
    throw InputError("{}: {:.0f} values are over the limit of {:.0f} trials", range.path(), count, kMostTrials);
  Json values = Json::array();
  // To 13 digits, so that three steps of 0.1 are 0.3.
  for (Index i = 0; i < static_cast<Index>(count); ++i)
    values.push_back(Json::parse(fmt::format("{:.13g}", first + static_cast<double>(i) * stride)));
  return values;
}

Interval interval_in(const Field& range, const std::vector<ParamSpec>& specs) {
  range.allow_keys({"from", "to", "log"});
  const auto from = range.find("from");
  const auto to = range.find("to");
  const auto log = range.find("log");
  const bool whole = std::holds_alternative<Index>(specs[0].fallback);
  if (!whole && !std::holds_alternative<double>(specs[0].fallback)) throw range.must_be("a list of values");
  if (!from || !to) throw range.must_be(R"(a list, or a range such as {"from": 0.001, "to": 0.1, "log": true})");
  for (const Field& end : {*from, *to}) value_of(specs, end, "");
  const double least = from->real(-1e12, 1e12);
  const Interval interval{least, to->real(least, 1e12), log && log->flag(), whole};
  if (interval.least == interval.most || (interval.logarithmic && least <= 0))
    throw range.must_be("a range that rises, and if logarithmic from above 0");
  return interval;
}

}  // namespace

void ParamReader::note_models(const Field& block) {
  for (const Field& object : block.items()) {
    const auto names = object.find("model");
    if (!names) continue;
    for (const Field& name : names->items()) models_.push_back(&model_named(name.one_of(model_names())));
  }
}

std::vector<ParamSpec> ParamReader::declarations(const std::string& name, const Field& where) const {
  if (name == "model") return {choice_param(name, model_names(), "")};
  std::vector<ParamSpec> found;
  std::set<std::string> known = {"model"};
  std::vector<std::string> takers;
  for (const ModelSpec& model : registered_models()) {
    const bool in_sweep = std::ranges::count(models_, &model) > 0;
    for (const ParamSpec& spec : model.params) {
      if (spec.name == name) takers.push_back(model.name);
      if (in_sweep) known.insert(spec.name);
      if (in_sweep && spec.name == name) found.push_back(spec);
    }
  }
  if (!found.empty()) return found;
  throw InputError("{}: no model in this sweep takes {}{}; {}", where.path(), quote(name),
                   takers.empty() ? "" : ", which is a parameter of " + listing(takers),
                   suggestion(name, std::vector(known.begin(), known.end())));
}

Params ParamReader::params(const Field& block, const std::filesystem::path& folder) const {
  Params values;
  for (const auto& [name, field] : block.members()) values[name] = value_of(declarations(name, field), field, folder);
  return values;
}

Axis ParamReader::axis(const std::string& name, const Field& values, const std::filesystem::path& folder,
                       bool drawn) const {
  const std::vector<ParamSpec> specs = declarations(name, values);
  Axis read{name, {}};
  if (values.json().is_object()) {
    if (drawn && !values.find("step")) return {name, {}, false, interval_in(values, specs)};
    read.in_steps = true;
    for (const Json& value : values_in_range(values))
      read.values.push_back(value_of(specs, {value, values.path()}, folder));
    return read;
  }
  const bool of_lists = json_of(specs[0].fallback).is_array();
  for (const Field& value : values.items()) {
    if (of_lists && !value.json().is_array())
      throw values.must_be("a list of lists, because each value of this parameter is a list");
    read.values.push_back(value_of(specs, value, folder));
  }
  if (read.values.empty()) throw values.must_be("a list of one or more values");
  return read;
}

std::vector<Grid> ParamReader::grids(const Field& block, const std::filesystem::path& folder, bool drawn) const {
  std::vector<Grid> all;
  for (const Field& object : block.items()) {
    Grid& grid = all.emplace_back();
    for (const auto& [name, values] : object.members()) grid.push_back(axis(name, values, folder, drawn));
  }
  if (all.empty()) throw block.must_be("an object, or a list of one or more");
  if (drawn && all.size() > 1) throw block.must_be("one object, for a random or TPE search");
  return all;
}

}  // namespace faultsweep
