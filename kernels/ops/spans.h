#pragma once

#include "kernels/ops/op.h"

namespace faultsweep {

/// Where each statement's rows lie in a matrix, worked out from its token count. Wide convolution and pooling change
/// the counts, and these rules let them do so without another plan from the host.
class Spans {
 public:
  Spans() = default;
  /// A row for each token. `starts` is a Ragged's, and `tokens` its capacity.
  Spans(Indices starts, Index tokens) : starts_(starts), tokens_(tokens) {}

  /// With so many more rows at the end of each span.
  Spans widened(Index rows) const {
    return changed([&](Spans& spans) { spans.extra_ += rows; });
  }
  /// A row for every `divisor` tokens but at least `least`, after `lead` rows that belong to no span.
  Spans thinned(Index divisor, Index least, Index lead) const {
    return changed([&](Spans& spans) {
      spans.divisor_ = divisor;
      spans.least_ = least;
      spans.lead_ = lead;
      spans.gap_ = least + 1 + lead;
    });
  }
  /// With the rows before each span joined to it.
  Spans with_lead() const {
    return changed([](Spans& spans) {
      spans.gap_ -= spans.lead_;
      spans.extra_ += std::exchange(spans.lead_, 0);
    });
  }
  /// The same number of rows for every statement, end to end.
  Spans fixed(Index rows) const {
    Spans spans(starts_, tokens_);
    spans.divisor_ = 0;
    spans.extra_ = rows;
    return spans;
  }
  /// Only the first row of each span, or only the last.
  Spans end(bool last) const {
    return changed([&](Spans& spans) { spans.end_ = last ? 1 : -1; });
  }

  FS_SHARED Index statements() const { return starts_.shape[0] - 1; }
  /// The height of a matrix that holds every span.
  Index rows() const { return (divisor_ == 0 ? 0 : tokens_ / divisor_) + statements() * (gap_ + extra_); }
  Index mean_length() const { return rows() / statements() + 1; }

  FS_SHARED Range operator[](Index statement) const {
    Index begin = statement * (gap_ + extra_) + lead_;
    Index length = extra_;
    if (divisor_ > 0) {
      begin += starts_[statement] / divisor_;
      length += at_least(ceil_div(starts_[statement + 1] - starts_[statement], divisor_), least_);
    }
    if (end_ == 0 || length == 0) return {begin, begin + length};
    return end_ < 0 ? Range{begin, begin + 1} : Range{begin + length - 1, begin + length};
  }

 private:
  template <class Change>
  Spans changed(const Change& change) const {
    Spans spans = *this;
    change(spans);
    return spans;
  }

  Indices starts_;
  Index tokens_ = 0;
  Index divisor_ = 1;
  Index least_ = 0;
  Index lead_ = 0;
  Index gap_ = 0;
  Index extra_ = 0;
  int end_ = 0;
};

}  // namespace faultsweep
