// xoroshiro128+ in lanes. Each number of the state has an array of its own, and a pass makes whole
// outputs, so the compiler turns the loop over lanes into vector code.

template <u32 OutputWords>
class LaneSource<XoroshiroWords<OutputWords>> final : public WordSource {
 public:
  LaneSource(const Streams& streams, u64 words_per_step) : origins_(streams, words_per_step) {}

  static SourceCosts costs(const Job& /*job*/) {
    const double word = 0.25 / OutputWords;
    return {.word = word,
            .rare_word = word,
            .jump = 150,
            .seeding = 2,
            .skip_ahead = 15'000,
            .plain_word = 2};
  }

  std::size_t depth() const override { return outputs * OutputWords; }

  std::size_t start(const Chunk& chunk) override {
    const auto& starts = origins_.of(chunk).lanes;
    lanes_ = chunk.padded_lanes();
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      s0_[lane] = starts[lane].state.s0;
      s1_[lane] = starts[lane].state.s1;
    }
    return starts[0].taken;
  }

  u32 generate(LaneWords* HWY_RESTRICT slices) override {
    u32 top = 0;
    for (std::size_t lane = 0, lanes = lanes_; lane < lanes; ++lane) {
      XoroshiroWords<OutputWords> words{{s0_[lane], s1_[lane]}, 0};
      RNGCOUNT_UNROLL for (std::size_t k = 0; k < outputs * OutputWords; ++k) {
        const u32 word = words.next();
        slices[k].word[lane] = word;
        top = std::max(top, word);
      }
      s0_[lane] = words.state.s0;
      s1_[lane] = words.state.s1;
    }
    return top;
  }

 private:
  static constexpr std::size_t outputs = 4;

  alignas(64) u64 s0_[max_lanes] = {};
  alignas(64) u64 s1_[max_lanes] = {};
  Origins<PlainStates<XoroshiroWords<OutputWords>>> origins_;
  std::size_t lanes_ = 0;
};
