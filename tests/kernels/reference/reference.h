// Plain float64 versions of every op's forward pass. Gradients are checked against their finite differences.
#pragma once

#include <map>
#include <string>

#include "kernels/cases/stage.h"

namespace faultsweep::reference {

/// A case's inputs, and its outputs as zeros of the right shapes for a reference to fill.
class Tensors {
 public:
  Tensors(const Arrays& inputs, Arrays& outputs) : inputs_(inputs), outputs_(outputs) {}

  bool has(const std::string& name) const { return inputs_.contains(name); }
  double number(const std::string& name) const { return inputs_.at(name).values.at(0); }
  Index whole(const std::string& name) const { return static_cast<Index>(number(name)); }
  std::vector<Index> indices(const std::string& name) const {
    return {inputs_.at(name).values.begin(), inputs_.at(name).values.end()};
  }

  template <int Rank>
  View<const double, Rank> in(const std::string& name) const {
    return {inputs_.at(name).values.data(), shape<Rank>(inputs_.at(name))};
  }
  template <int Rank>
  View<double, Rank> out(const std::string& name) const {
    return {outputs_.at(name).values.data(), shape<Rank>(outputs_.at(name))};
  }

  /// Calls `body(statement, first token, length, first pair)`.
  template <class Body>
  void for_statements(const Body& body) const {
    Index statement = 0;
    Index token = 0;
    Index pair = 0;
    for (const Index length : indices("lengths")) {
      body(statement++, token, length, pair);
      token += length;
      pair += length * length;
    }
  }

 private:
  template <int Rank>
  static std::array<Index, Rank> shape(const Array& array) {
    expect(array.shape.size() == Rank);
    std::array<Index, Rank> extents{};
    std::ranges::copy(array.shape, extents.begin());
    return extents;
  }

  const Arrays& inputs_;
  Arrays& outputs_;
};

using Table = std::map<std::string, void (*)(const Tensors&)>;

Table dense_ops();
Table text_ops();
Table baseline_ops();
Table sensor_ops();

}  // namespace faultsweep::reference
