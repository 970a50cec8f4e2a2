#include "harness/model/model_file.h"

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "baselines/registry.h"
#include "harness/build_info.h"
#include "harness/files.h"
#include "harness/sweep/field.h"
#include "harness/whole_numbers.h"

namespace faultsweep {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view kMagic = "faultsweep-model ";
constexpr std::size_t kLargestModel = std::size_t{16} << 30;

template <class T>
std::vector<T> take_values(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size() / sizeof(T)) throw InputError("it is damaged: a tensor runs past the end");
  std::vector<T> values(count);
  std::copy_n(bytes.begin(), count * sizeof(T), reinterpret_cast<char*>(values.data()));
  bytes.remove_prefix(count * sizeof(T));
  return values;
}

/// The bytes after the first line, once that line vouches for them.
std::string_view body_of(std::string_view bytes) {
  if (bytes.empty() || !kMagic.starts_with(bytes.substr(0, kMagic.size())))
    throw InputError("it is not a faultsweep model; a sweep leaves its winner in best.model");
  const std::size_t line_end = bytes.find('\n');
  if (line_end == std::string_view::npos) throw InputError("it is truncated, within its first line");
  std::istringstream line(
      std::string(bytes.substr(kMagic.size(), std::min<std::size_t>(100, line_end - kMagic.size()))));
  int format = 0;
  std::size_t size = 0;
  std::string checksum;
  line >> format >> size >> checksum;
  if (format > kModelFormat)
    throw InputError("it is of format {}, from a newer faultsweep; this one reads up to format {}", format,
                     kModelFormat);
  const std::string_view body = bytes.substr(line_end + 1);
  if (body.size() < size) throw InputError("it is truncated: it has {} of its {} bytes", body.size(), size);
  if (format < 1 || body.size() > size || hash_of(body) != checksum)
    throw InputError("it is damaged: its checksum does not match");
  return body;
}

SavedModel parse_body(std::string_view body) {
  const std::size_t line_end = std::min(body.find('\n'), body.size());
  const Json head = parse_stored_json(body.substr(0, line_end));
  body.remove_prefix(std::min(line_end + 1, body.size()));
  for (const char* key : {"seed", "normal", "tensors"}) whole_numbers(head.at(key));
  SavedModel model{{},
                   head.at("seed"),
                   head.at("classes"),
                   head.at("normal"),
                   head.at("label"),
                   head.at("text"),
                   head.at("features"),
                   head.at("history"),
                   {}};
  model.params = declared_params(head.at("params"));
  model.params = model.spec().resolved(model.params, model.is_text());
  if (model.classes.size() < 2 || model.normal < 0 || model.normal >= std::ssize(model.classes) ||
      !model.spec().takes(model.is_text()))
    throw InputError("it is damaged: its classes or columns do not suit it");
  for (const auto& [name, entry] : head.at("tensors").items()) {
    Tensor& tensor = model.state[name] = {entry.at("shape"), {}};
    if (entry.contains("words")) {
      tensor.values = entry.at("words").get<std::vector<std::string>>();
    } else if (entry.contains("float32")) {
      tensor.values = take_values<float>(body, entry.at("float32"));
    } else {
      tensor.values = take_values<double>(body, entry.at("float64"));
    }
  }
  return model;
}

}  // namespace

SavedModel SavedModel::of(const Params& params, std::uint32_t seed, const Dataset& dataset, State state) {
  const TrainingData& data = dataset.training;
  return {params,
          seed,
          data.class_names,
          data.normal,
          dataset.label_column,
          dataset.text_column,
          data.feature_names,
          {dataset.name},
          std::move(state)};
}

const ModelSpec& SavedModel::spec() const { return model_named(params.text("model")); }

std::unique_ptr<Classifier> SavedModel::open(Device& device) const {
  constexpr const char* kMisfit = "the model is damaged: its tensors do not fit its parameters";
  try {
    auto classifier = spec().make(device, params, seed);
    classifier->load(state);
    const std::vector<std::string> statement(is_text() ? 1 : 0);
    const std::vector<double> numbers(features.size());
    expect(classifier->scores({statement, view_of(numbers, 1, numbers.size())}).classes == std::ssize(classes));
    return classifier;
  } catch (const std::logic_error&) {
    throw InputError(kMisfit);
  } catch (const std::bad_variant_access&) {
    throw InputError(kMisfit);
  }
}

std::string model_bytes(const SavedModel& model) {
  Json head = {{"written_by", fmt::format("faultsweep {} {}", kVersion, kCommit)},
               {"params", json_of(model.params)},
               {"seed", model.seed},
               {"classes", model.classes},
               {"normal", model.normal},
               {"label", model.label_column},
               {"text", model.text_column},
               {"features", model.features},
               {"history", model.history}};
  std::string numbers;
  for (const auto& [name, tensor] : model.state) {
    Json& entry = head["tensors"][name] = {{"shape", tensor.shape}};
    std::visit([&]<class T>(const std::vector<T>& values) {
      if constexpr (std::is_same_v<T, std::string>) {
        entry["words"] = values;
      } else {
        entry[sizeof(T) == 4 ? "float32" : "float64"] = values.size();
        numbers.append(reinterpret_cast<const char*>(values.data()), sizeof(T) * values.size());
      }
    }, tensor.values);
  }
  std::string body = std::move(numbers.insert(0, json_text(head) + '\n'));
  return std::move(body.insert(0, fmt::format("{}{} {} {}\n", kMagic, kModelFormat, body.size(), hash_of(body))));
}

SavedModel parse_model(std::string_view bytes) {
  try {
    return parse_body(body_of(bytes));
  } catch (const Json::exception& error) {
    throw InputError("it is damaged: {}", error.what());
  }
}

SavedModel read_model(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, kLargestModel, kMagic);
  return about(path, [&] { return parse_model(bytes); });
}

bool holds_model_for(const std::filesystem::path& path, const Dataset& dataset) {
  try {
    const SavedModel model = read_model(path);
    return model.label_column == dataset.label_column && model.text_column == dataset.text_column;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace faultsweep
