#pragma once

#include "harness/sweep/field.h"
#include "harness/sweep/sweep.h"

namespace faultsweep {

/// Reads `params` and `grid` blocks, against the declarations of the models that a sweep names.
class ParamReader {
 public:
  /// Collects the models in a `params` or `grid` block. Call it on all of them before reading any.
  void note_models(const Field& block);
  bool has_models() const { return !models_.empty(); }

  /// A file that a parameter names is relative to `folder`.
  Params params(const Field& block, const std::filesystem::path& folder) const;
  /// If a search will draw from them, a range without a step is every number in it.
  std::vector<Grid> grids(const Field& block, const std::filesystem::path& folder, bool drawn) const;
  /// Throws unless some model of the sweep takes it.
  std::vector<ParamSpec> declarations(const std::string& name, const Field& where) const;

 private:
  Axis axis(const std::string& name, const Field& values, const std::filesystem::path& folder, bool drawn) const;

  std::vector<const ModelSpec*> models_;
};

}  // namespace faultsweep
