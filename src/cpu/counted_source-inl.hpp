// The words of any CountedWords generator. Every lane has its own key and counter, each half in an
// array of its own.

template <class Blocks>
class CountedLanes : public WordSource {
 public:
  CountedLanes(const Streams& streams, u64 words_per_step)
      : streams_(streams), words_per_step_(words_per_step) {}

  static SourceCosts costs(const Job& /*job*/) {
    const double word = 1.0 / Blocks::words;
    return {.word = word,
            .rare_word = word,
            .jump = 1,
            .seeding = 1,
            .skip_ahead = 5,
            .plain_word = 15};
  }

  std::size_t depth() const override { return Blocks::words; }

  std::size_t start(const Chunk& chunk) override {
    const Streams streams = streams_.level_with(chunk.first_stream);
    const u64 words = words_per_step_;
    lanes_ = chunk.padded_lanes();
    chunk.for_each_lane(chunk.lanes(), 0, [&](std::size_t lane, Place at) HWY_ATTR {
      const auto [seed, size, offset] = streams.start_without_rule(at.stream);
      const u64 counter = (offset + at.turn * words) / Blocks::words;
      key_high_.word[lane] = high_half(seed);
      key_low_.word[lane] = low_half(seed);
      size_.word[lane] = low_half(size);
      counter_high_.word[lane] = high_half(counter);
      counter_low_.word[lane] = low_half(counter);
    });
    return (streams.offset + chunk.first_step * words) % Blocks::words;
  }

 protected:
  LaneWords key_high_{}, key_low_{}, size_{}, counter_high_{}, counter_low_{};
  Streams streams_;
  u64 words_per_step_;
  std::size_t lanes_ = 0;
};

// The compiler turns the loop over lanes into vector code.
template <class Blocks>
class LaneSource<CountedWords<Blocks>> final : public CountedLanes<Blocks> {
 public:
  using CountedLanes<Blocks>::CountedLanes;

  u32 generate(LaneWords* HWY_RESTRICT slices) override {
    for (std::size_t lane = 0, lanes = this->lanes_; lane < lanes; ++lane) {
      const Halves counter{this->counter_high_.word[lane], this->counter_low_.word[lane]};
      const WordPair block = Blocks::block({this->key_high_.word[lane], this->key_low_.word[lane]},
                                           this->size_.word[lane], counter);
      slices[0].word[lane] = block.first;
      if constexpr (Blocks::words == 2) slices[1].word[lane] = block.second;
      this->counter_low_.word[lane] = counter.low + 1;
      this->counter_high_.word[lane] = counter.high + (counter.low == ~0U ? 1 : 0);
    }
    return ~0U;
  }
};
