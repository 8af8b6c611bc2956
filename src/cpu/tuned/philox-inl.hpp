// Philox in lanes. A block is ten rounds of two multiplications, but the first two rounds split
// into terms of the stream and terms of the block (see rng/philox.hpp), and a chunk shares what
// it can of them.

// x and y are held crossed. Each round crosses both products, and swaps the pairs to match.
struct PhiloxCounter {
  Words x, y, z, w;

  template <bool ThroughMemory>
  HWY_INLINE void advance(Words crossed_key0, Words key1) {
    const Products p0 = multiply<ThroughMemory>(x, Philox::multiplier0);
    const Products p1 = multiply<ThroughMemory>(z, Philox::multiplier1);
    *this = {hn::Xor3(p1.high, y, crossed_key0), p1.low, hn::Xor3(p0.high, w, key1), p0.low};
  }
};

template <>
class LaneSource<Philox> final : public WordSource {
 public:
  LaneSource(const Streams& streams, u64 words_per_step)
      : streams_(streams), words_per_step_(words_per_step) {
    for (int round = 0; round < Philox::rounds; ++round) {
      keys_[round][0] = Philox::key0(streams.seed, round);
      keys_[round][1] = Philox::key1(streams.seed, round);
    }
  }

  static SourceCosts costs(const Job& job) {
    const double word = job.streams.is_regular() ? 0.31 : 0.465;
    return {.word = word,
            .rare_word = word,
            .jump = 0.4,
            .seeding = 1.8,
            .skip_ahead = 15,
            .plain_word = 4};
  }

  std::size_t depth() const override { return 4; }

  std::size_t start(const Chunk& chunk) override {
    const Streams streams = streams_.level_with(chunk.first_stream);
    const u64 words = words_per_step_;
    const u64 position = streams.offset + chunk.first_step * words;
    const u64 subsequence = streams.start_without_rule(chunk.first_stream).subsequence;
    const u64 last_block = position / 4 + chunk.segments * chunk.length * words / 4 + 1;
    lanes_ = chunk.padded_lanes();
    blocks_done_ = 0;
    subsequence_high_ = high_half(subsequence);
    if (streams.rule != nullptr) return start_by_rule(chunk);
    if (streams.seed_per_stream || high_half(position / 4) != high_half(last_block) ||
        high_half(subsequence + chunk.width - 1) != subsequence_high_) {
      sharing_ = Sharing::nothing;
      chunk.for_each_lane(chunk.lanes(), 0, [&](std::size_t lane, Place at) HWY_ATTR {
        set_lane(lane, streams.start_without_rule(at.stream), at.turn * words);
      });
    } else {
      const bool level = chunk.segments == 1 || chunk.width % lane_group == 0;
      sharing_ = level ? Sharing::both_terms : Sharing::stream_terms;
      chunk.for_each_lane(chunk.lanes(), 0, [&](std::size_t lane, Place at) HWY_ATTR {
        const auto terms = Philox::stream_terms(
            streams.seed, low_half(streams.subsequence + at.stream), high_half(position / 4));
        block_low_.word[lane] = low_half((streams.offset + at.turn * words) / 4);
        stream_[0].word[lane] = terms.x;
        stream_[1].word[lane] = terms.z;
        stream_[2].word[lane] = terms.w;
      });
      for (std::size_t lane = 0; lane < lanes_; lane += word_lanes) {
        store(crossed(load(stream_[0].word + lane)), stream_[0].word + lane);
      }
    }
    return position % 4;
  }

  u32 generate(LaneWords* slices) override {
    if (sharing_ == Sharing::not_even_phase) return realigned_blocks(slices);
    const u32 top = sharing_ == Sharing::both_terms ? shared_blocks<Sharing::both_terms>(slices)
                    : sharing_ == Sharing::stream_terms
                        ? shared_blocks<Sharing::stream_terms>(slices)
                        : blocks<Sharing::nothing, false>(slices);
    ++blocks_done_;
    return top;
  }

 private:
  // Stream terms can be shared if the chunk has one seed, and no counter carries into its high
  // half. Block terms can be shared if, besides, all lanes of a group are at the same block.
  // Under a rule, the lanes may even start at different words of their blocks.
  enum class Sharing { not_even_phase, nothing, stream_terms, both_terms };

  HWY_INLINE void set_lane(std::size_t lane, const Start& start, u64 word) {
    const u64 block = (start.offset + word) / 4;
    block_low_.word[lane] = low_half(block);
    block_high_.word[lane] = high_half(block);
    stream_[0].word[lane] = low_half(start.subsequence);
    stream_[1].word[lane] = high_half(start.subsequence);
    stream_[2].word[lane] = low_half(start.seed);
    stream_[3].word[lane] = high_half(start.seed);
  }

  std::size_t start_by_rule(const Chunk& chunk) {
    Start starts[max_lanes];
    streams_.list_starts(chunk.first_stream, chunk.width, starts);
    sharing_ = Sharing::nothing;
    chunk.for_each_lane(chunk.lanes(), 0, [&](std::size_t lane, Place at) HWY_ATTR {
      const Start& start = starts[at.stream - chunk.first_stream];
      set_lane(lane, start, at.turn * words_per_step_);
      phases_.word[lane] = low_half(start.offset + at.turn * words_per_step_) % 4;
      if (phases_.word[lane] != phases_.word[0]) sharing_ = Sharing::not_even_phase;
    });
    if (sharing_ == Sharing::nothing) return phases_.word[0];
    held_top_ = blocks<Sharing::nothing, false>(held_);
    ++blocks_done_;
    return 0;
  }

  // A lane's four words are the rest of the block that it holds, and then the start of the next.
  u32 realigned_blocks(LaneWords* slices) {
    const u32 top = blocks<Sharing::nothing, false>(slices);
    ++blocks_done_;
    for (std::size_t lane = 0; lane < lanes_; lane += word_lanes) {
      Words words[8];
      for (int k = 0; k < 4; ++k) {
        words[k] = load(held_[k].word + lane);
        words[4 + k] = load(slices[k].word + lane);
        store(words[4 + k], held_[k].word + lane);
      }
      for (const u32 shift : {2U, 1U}) {
        const auto moves = hn::TestBit(load(phases_.word + lane), splat(shift));
        for (u32 k = 0; k < 3 + shift; ++k)
          words[k] = hn::IfThenElse(moves, words[k + shift], words[k]);
      }
      for (int k = 0; k < 4; ++k) store(words[k], slices[k].word + lane);
    }
    return std::max(top, std::exchange(held_top_, top));
  }

  // The counter before round 0 if nothing is shared, else before round 2.
  template <Sharing Shared>
  HWY_INLINE PhiloxCounter enter(std::size_t lane, const Philox::BlockTerms& block) const {
    const Words first = load(stream_[0].word + lane), second = load(stream_[1].word + lane);
    if constexpr (Shared == Sharing::both_terms) {
      return {first ^ splat(block.x), splat(block.y), second ^ splat(block.z),
              load(stream_[2].word + lane)};
    }
    const Words done = splat(low_half(blocks_done_));
    const Words low = load(block_low_.word + lane) + done;
    if constexpr (Shared == Sharing::stream_terms) {
      const Products p = multiply(crossed(low), Philox::multiplier0);
      const Products q =
          multiply(p.high ^ splat(subsequence_high_ ^ keys_[0][1]), Philox::multiplier1);
      return {first ^ q.high, q.low, second ^ p.low, load(stream_[2].word + lane)};
    }
    const Words high = load(block_high_.word + lane) + splat(high_half(blocks_done_));
    const Words minus_carry = hn::VecFromMask(word_tag, hn::Lt(low, done));
    return {crossed(low), crossed(high - minus_carry), first, second};
  }

  template <Sharing Shared>
  u32 shared_blocks(LaneWords* slices) const {
    return memory_shuffles_pay() ? blocks<Shared, true>(slices) : blocks<Shared, false>(slices);
  }

  template <Sharing Shared, bool ThroughMemory>
  u32 blocks(LaneWords* HWY_RESTRICT slices) const {
    Words top = splat(0U);
    for (std::size_t group = 0; group < lanes_; group += in_flight * word_lanes) {
      const u32 number = block_low_.word[group - group % lane_group] + low_half(blocks_done_);
      const auto block = Philox::block_terms(streams_.seed, number, subsequence_high_);
      PhiloxCounter counters[in_flight]{};
      RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
        counters[k] = enter<Shared>(group + k * word_lanes, block);
      }
      constexpr int first_round = Shared == Sharing::nothing ? 0 : 2;
      RNGCOUNT_UNROLL for (int round = first_round; round < Philox::rounds; ++round) {
        RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
          if constexpr (Shared == Sharing::nothing) {
            const std::size_t lane = group + k * word_lanes;
            counters[k].template advance<ThroughMemory>(
                crossed(load(stream_[2].word + lane)) + splat(Philox::key0(0, round)),
                load(stream_[3].word + lane) + splat(Philox::key1(0, round)));
          } else {
            counters[k].template advance<ThroughMemory>(splat(keys_[round][0]),
                                                        splat(keys_[round][1]));
          }
        }
      }
      RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
        const auto [x, y, z, w] = counters[k];
        const std::size_t lane = group + k * word_lanes;
        store(crossed(x), slices[0].word + lane);
        store(crossed(y), slices[1].word + lane);
        store(z, slices[2].word + lane);
        store(w, slices[3].word + lane);
        top = hn::Max(top, hn::Max(hn::Max(x, y), hn::Max(z, w)));
      }
    }
    return greatest(top);
  }

  LaneWords stream_[4]{};  // the three stream terms, or the halves of the subsequence and the seed
  LaneWords block_low_{}, block_high_{};
  LaneWords phases_{}, held_[4]{};  // for Sharing::not_even_phase
  u32 held_top_ = 0;
  Streams streams_;
  u64 words_per_step_;
  u32 keys_[Philox::rounds][2];
  Sharing sharing_ = Sharing::nothing;
  std::size_t lanes_ = 0;
  u64 blocks_done_ = 0;
  u32 subsequence_high_ = 0;
};
