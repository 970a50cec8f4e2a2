#include "harness/sweep/data_block.h"

#include <nlohmann/json.hpp>

#include "harness/data/synthetic.h"
#include "harness/sweep/schema.h"

namespace faultsweep {
namespace {

Ratios parse_ratios(const Field& split) {
  const std::vector<Field> items = split.items();
  if (items.size() != kParts) throw split.must_be("a column's name, or three ratios such as [6, 2, 2]");
  const Ratios ratios = {items[kTrain].real(0, 1e9), items[kValidation].real(0, 1e9), items[kTest].real(0, 1e9)};
  if (ratios[kTrain] == 0 || ratios[kTest] == 0) throw split.must_be("ratios in which only the validation share is 0");
  return ratios;
}

void parse_split_keys(const Field& data, DataSpec& spec) {
  if (const auto group = data.find("group")) spec.group = group->text();
  if (const auto order = data.find("order")) spec.order = order->text();
  if (const auto by_class = data.find("order_by_class")) spec.order_by_class = by_class->flag();
  if (const auto id = data.find("id")) spec.id = id->text();
  if (const auto folds = data.find("folds")) spec.folds = folds->whole(3, 20);
  const auto refuse = [&](bool given, const char* what, std::initializer_list<const char*> others) {
    for (const char* other : others) {
      if (given && data.find(other)) throw InputError("data.{} does not go with {}; remove one", other, what);
    }
  };
  refuse(!spec.split_column.empty(), "a split column", {"group", "order", "id", "folds"});
  refuse(spec.folds > 0, "data.folds", {"split", "order"});
  refuse(!spec.order.empty(), "data.order", {"id"});
  refuse(spec.order_by_class, "data.order_by_class", {"group"});
  if (spec.order_by_class && spec.order.empty())
    throw InputError("data.order_by_class needs the column of times in data.order");
}

}  // namespace

std::uint32_t parse_seed(const Field& seed) {
  return static_cast<std::uint32_t>(seed.whole(0, std::numeric_limits<std::uint32_t>::max()));
}

DataSpec parse_data_block(const Field& data, const std::filesystem::path& folder) {
  data.allow_keys(keys_of(Block::kData));
  DataSpec spec;
  if (const auto path = data.find("path")) spec.path = (folder / path->text()).lexically_normal();
  if (const auto synthetic = data.find("synthetic")) spec.synthetic = synthetic->one_of({"logs", "bearings"});
  if (spec.path.empty() == spec.synthetic.empty())
    throw InputError("data needs either a \"path\" or \"synthetic\", or else --data FILE");
  if (const auto rows = data.find("rows")) {
    if (spec.synthetic.empty())
      throw InputError("data.rows is the size of a synthetic table, and does not go with a file");
    spec.synthetic_rows = rows->whole(kFewestSyntheticRows, kMostSyntheticRows);
  }
  if (const auto encoding = data.find("encoding")) spec.reading.encoding = encoding->text();
  if (const auto decimal = data.find("decimal")) spec.reading.decimal = decimal->one_of({".", ","});
  if (const auto label = data.find("label")) spec.label = label->text();
  if (const auto text = data.find("text")) spec.text = text->text();
  if (const auto features = data.find("features")) {
    spec.features = features->texts();
    if (spec.features.empty()) throw features->must_be("a list of one or more columns");
    if (!spec.text.empty())
      throw InputError("data has both \"text\" and \"features\"; a table is read one way or the other");
  }
  if (const auto ignore = data.find("ignore")) spec.ignore = ignore->texts();
  // Classes are often named 0 and 1, or true and false.
  if (const auto normal = data.find("normal"))
    spec.normal =
        normal->json().is_number() || normal->json().is_boolean() ? json_text(normal->json()) : normal->text();
  if (const auto split = data.find("split")) {
    if (split->json().is_string()) {
      spec.split_column = split->text();
    } else {
      spec.split_ratios = parse_ratios(*split);
    }
  }
  if (const auto seed = data.find("split_seed")) spec.split_seed = parse_seed(*seed);
  parse_split_keys(data, spec);
  return spec;
}

}  // namespace faultsweep
