#pragma once

#include "harness/data/dataset.h"

namespace faultsweep {

/// Equal for two spellings of one name, such as "Hot box" and "hotbox", or 1, 1.0 and 1,0.
std::string name_key(std::string_view name);

/// The place of the class that `name` spells, or else the number of classes. Throws InputError if that is unclear.
Index class_named(std::span<const std::string> classes, const std::string& name);

/// Each row's class, with the classes in the order of their names.
std::vector<int> read_labels(const Table& table, Index column, std::vector<std::string>& names);

void note_equal_numbers(Dataset& dataset);

/// The one that the sweep names, or else the largest in the training rows.
void choose_normal_class(const DataSpec& spec, Dataset& dataset);

/// Refuses a split that cannot be trained or tested on, and notes the classes that each part lacks.
void check_parts(const DataSpec& spec, Dataset& dataset);

}  // namespace faultsweep
