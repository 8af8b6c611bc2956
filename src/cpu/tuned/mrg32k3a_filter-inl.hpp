// The scan for MRG32k3a's rare words, which takes no steps.
//
// Both components are linear, so word p after the states x and y comes from X = a.x mod m1 and
// Y = b.y mod m2, where the rows a and b depend on p alone. It is X - Y modulo m1. Let
//   F = x.(a / m1) - y.(b / m2) = X / m1 - Y / m2   (mod 1),
// which is six multiply-adds with fractions from a table. Residues are within about 2^31 of 0, so a
// sum that starts at 1.5 * 2^36 keeps its exponent, and its low 16 bits hold F in units of 2^-16.
//
// In those units, the sum less word / 2^16 is
//   up to 3 either way, from its six roundings;
//   up to 0.1 either way, from the rounding of the fractions, and of products that are not fused;
//   from -0.35 to 0, because Y / m2 stands for Y / m1;
//   from 0 to 0.004, because word / m1 stands for word / 2^32.
// So a window that is that much wider misses no word. About one sample in 9,000 passes a narrow
// one, and its word is then made exactly.

struct MrgFractions {
  static constexpr u32 steps = 512;  // the states jump on after so many

  static const MrgFractions& shared() {
    static const MrgFractions table;
    return table;
  }

  MrgFractions() {
    jumps[0] = Mrg32k3a::Jump::none();
    for (u32 p = 0; p < steps; ++p) {
      const Mrg32k3a::Jump& jump = jumps[p + 1] = jumps[p].then(Mrg32k3a::Jump::one_step());
      for (int k = 0; k < 3; ++k) {
        of_word[p][k] = jump.first.column[k][2] / double{Mrg32k3a::First::modulus};
        of_word[p][3 + k] = jump.second.column[k][2] / -double{Mrg32k3a::Second::modulus};
      }
    }
  }

  double of_word[steps][6];
  Mrg32k3a::Jump jumps[steps + 1];
};

class MrgFilter {
 public:
  explicit MrgFilter(Sieve& sieve) : sieve_(sieve) {
    for (const Window& window : sieve.windows()) {
      const double first = window.first() * 0x1p-16;
      const double low = std::ceil(first - 3.5), high = first + window.span * 0x1p-16 + 3.2;
      if (count_ == 0) origin_ = 0x1.8p36 - low * 0x1p-16;
      bands_[count_++] = {static_cast<u64>(static_cast<i64>(low + (origin_ - 0x1.8p36) * 0x1p16)),
                          static_cast<u64>(high - low) + 1};
    }
  }

  void sift(MrgStates& states, const Chunk& chunk) const {
    // The spare lanes of the last group might hold zeros, whose every word would pass.
    const std::size_t lanes = round_up(chunk.lanes(), MrgGroup::lanes);
    for (std::size_t lane = chunk.lanes(); lane < lanes; ++lane) states.set(lane, states.get(0));
    for (u64 done = 0; done < chunk.length && !sieve_.halted(); done += MrgFractions::steps) {
      if (done != 0) states.jump(table_.jumps[MrgFractions::steps], lanes, 0);
      const u64 end = std::min<u64>(MrgFractions::steps, chunk.length - done);
      for (std::size_t lane = 0; lane < lanes; lane += MrgGroup::lanes) {
        for (u64 p = 0; !sieve_.halted(); ++p) {
          u64 passed = 0;
          p = count_ == 1 ? skip_misses<false>(states, lane, p, end, passed)
                          : skip_misses<true>(states, lane, p, end, passed);
          if (p == end) break;
          for (; passed != 0; passed &= passed - 1) {
            const std::size_t at = lane + static_cast<std::size_t>(std::countr_zero(passed));
            offer(chunk, at, done + p, table_.jumps[p](states.get(at)));
          }
        }
      }
    }
  }

 private:
  // The sums that pass for a window, by their low 16 bits. The first band starts at 0.
  struct Band {
    u64 first, size;
  };

  void offer(const Chunk& chunk, std::size_t lane, u64 step, Mrg32k3a state) const {
    const u32 word = state.next();
    const auto holds = [&](const Window& window) { return window.contains(word); };
    if (std::ranges::any_of(sieve_.windows(), holds)) sieve_.offer(chunk, lane, step, word);
  }

  // Gives the first word from p on that passes in any lane of a group, with a bit for each such
  // lane, or else `end`. The states stay in registers only in a loop that calls nothing.
  template <bool SeveralBands>
  HWY_NOINLINE u64 skip_misses(const MrgStates& states, std::size_t lane, u64 p, u64 end,
                               u64& passed) const {
    const MrgGroup group(states, lane);
    for (; p < end; ++p) {
      Reals sums[in_flight];
      RNGCOUNT_UNROLL for (Reals& sum : sums) sum = splat(origin_);
      RNGCOUNT_UNROLL for (std::size_t term = 0; term < 6; ++term) {
        const Reals* const residues = term < 3 ? group.first.x[term] : group.second.x[term - 3];
        RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
          sums[k] = hn::MulAdd(residues[k], splat(table_.of_word[p][term]), sums[k]);
        }
      }
      bool any = any_low_bits_below(sums, 0, bands_[0].size);
      for (std::size_t k = 1; SeveralBands && k < count_; ++k)
        any |= any_low_bits_below(sums, bands_[k].first, bands_[k].size);
      if (HWY_UNLIKELY(any)) {
        passed = lanes_in_bands(sums);
        break;
      }
    }
    return p;
  }

  HWY_INLINE u64 lanes_in_bands(const Reals (&sums)[in_flight]) const {
    constexpr hn::ScalableTag<i64> tag;
    u64 lanes = 0;
    for (const Band& band : std::span(bands_, count_)) {
      RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
        const auto low =
            (hn::BitCast(tag, sums[k]) - hn::Set(tag, band.first)) & hn::Set(tag, 0xFFFF);
        u8 bits[8];
        hn::StoreMaskBits(tag, hn::Lt(low, hn::Set(tag, band.size)), bits);
        lanes |= u64{bits[0]} << k * real_lanes;
      }
    }
    return lanes;
  }

  // The other 16-bit elements of a double are compared with 0, so none of them is below.
  HWY_INLINE static bool any_low_bits_below(const Reals (&sums)[in_flight], u64 first, u64 size) {
    constexpr hn::ScalableTag<std::uint16_t> tag;
    const auto spread = [&](u64 low) HWY_ATTR {
      return hn::BitCast(tag, hn::Set(hn::ScalableTag<u64>(), low));
    };
    auto least = hn::BitCast(tag, sums[0]) - spread(first);
    RNGCOUNT_UNROLL for (std::size_t k = 1; k < in_flight; ++k) {
      least = hn::Min(least, hn::BitCast(tag, sums[k]) - spread(first));
    }
    return !hn::AllFalse(tag, hn::Lt(least, spread(size)));
  }

  const MrgFractions& table_ = MrgFractions::shared();
  Sieve& sieve_;
  double origin_ = 0;
  Band bands_[Bins::max_windows]{};
  std::size_t count_ = 0;
};
