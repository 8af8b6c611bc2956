// The first word of Philox's blocks in lanes. The compiler drops the products that it does not
// need.

template <>
class LaneSource<PhiloxFirst> final : public CountedLanes<PhiloxFirstBlocks> {
 public:
  using CountedLanes::CountedLanes;

  u32 generate(LaneWords* HWY_RESTRICT slices) override {
    for (std::size_t group = 0; group < lanes_; group += in_flight * word_lanes) {
      PhiloxCounter counters[in_flight]{};
      RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
        const std::size_t lane = group + k * word_lanes;
        const Words low = load(counter_low_.word + lane), high = load(counter_high_.word + lane);
        counters[k] = {crossed(low), crossed(high), splat(0U), splat(0U)};
        store(low + splat(1U), counter_low_.word + lane);
        store(plus_one_where(low == splat(~0U), high), counter_high_.word + lane);
      }
      RNGCOUNT_UNROLL for (int round = 0; round < Philox::rounds; ++round) {
        RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
          const std::size_t lane = group + k * word_lanes;
          counters[k].advance<false>(
              crossed(load(key_low_.word + lane)) + splat(Philox::key0(0, round)),
              load(key_high_.word + lane) + splat(Philox::key1(0, round)));
        }
      }
      RNGCOUNT_UNROLL for (std::size_t k = 0; k < in_flight; ++k) {
        store(crossed(counters[k].x), slices[0].word + group + k * word_lanes);
      }
    }
    return ~0U;
  }
};
