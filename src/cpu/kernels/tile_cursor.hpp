// The order in which a thread takes its tiles.
#pragma once

#include "cpu/kernels/walk.hpp"

namespace restride::detail::cpu {

/// Goes down a band of a matrix's rows, then along the band, then to the next band or matrix.
class TileCursor {
 public:
  TileCursor(const Work& work, Range tiles)
      : down_(ceil_div(work.blocking.grouping.down.extent, work.blocking.rows)),
        across_(ceil_div(work.blocking.grouping.across.extent, work.blocking.columns)),
        band_(work.blocking.band),
        first_(tiles.first),
        left_(tiles.end - first_),
        matrix_(work.problem, work.blocking.grouping.outer, first_ / (down_ * across_)) {
    const std::int64_t in_matrix = first_ % (down_ * across_);
    start_band(in_matrix / (band_ * across_) * band_);
    const std::int64_t in_band = in_matrix - top_ * across_;
    i_ += in_band % (bottom_ - top_);
    j_ = in_band / (bottom_ - top_);
  }

  [[nodiscard]] bool done() const { return left_ == 0; }
  [[nodiscard]] std::int64_t i() const { return i_; }
  [[nodiscard]] std::int64_t j() const { return j_; }
  [[nodiscard]] const Strides& matrix() const { return matrix_.offset(); }

  void advance() {
    --left_;
    if (++i_ < bottom_) return;
    i_ = top_;
    if (++j_ < across_) return;
    j_ = 0;
    if (bottom_ == down_) matrix_.advance();
    start_band(bottom_ == down_ ? 0 : bottom_);
  }

 private:
  void start_band(std::int64_t top) {
    i_ = top_ = top;
    bottom_ = std::min(top + band_, down_);
  }

  // All in tiles.
  std::int64_t down_;
  std::int64_t across_;
  std::int64_t band_;
  std::int64_t first_;
  std::int64_t left_;
  Odometer matrix_;
  std::int64_t top_ = 0;
  std::int64_t bottom_ = 0;
  std::int64_t i_ = 0;
  std::int64_t j_ = 0;
};

}  // namespace restride::detail::cpu
