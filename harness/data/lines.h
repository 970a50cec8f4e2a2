#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "kernels/portable.h"
#include "models/input_error.h"

namespace faultsweep {

constexpr Index kLongestRow = 4 << 20;

/// How a table's file is read.
struct Reading {
  std::string encoding = "UTF-8";
  /// "." or ",". If it is empty, the cells decide.
  std::string decimal = {};
  /// What comes before a setting's name where the user gives it: "data." in a sweep file, "--" on the command line.
  std::string prefix = "data.";
};

/// A fault of the file itself, which no other way of parsing it could mend.
struct Unreadable : InputError {
  using InputError::InputError;
};

/// The lines of a file as UTF-8, without their ends or a byte-order mark. It holds little more than one at a time.
class Lines {
 public:
  /// The path "-" is standard input.
  Lines(const std::filesystem::path& path, Reading reading);
  /// Text that is already UTF-8.
  Lines(std::string text, std::string name);
  Lines(Lines&& other) noexcept;
  ~Lines();

  const std::string& name() const { return name_; }
  /// The number of the last line returned, from 1.
  Index number() const { return number_; }
  /// Valid until the next call. Throws Unreadable for bytes that do not decode, and for a line past the limit.
  std::optional<std::string_view> next();
  /// Whether a whole line that is not empty has yet to come from whoever writes the input.
  bool would_wait();

  /// Goes back to the first line, or the next after `skipped`. That works until `let_go`, and until then the file seems
  /// to end after a few rows' limit.
  void rewind(Index skipped = 0);
  void let_go() { holding_ = false; }

 private:
  struct Source;
  bool read_more();

  std::string name_;
  std::unique_ptr<Source> source_;
  std::string text_;
  std::size_t next_ = 0;
  Index number_ = 0;
  bool after_return_ = false;
  bool holding_ = true;
};

}  // namespace faultsweep
