// The states at which the lanes of a chunk start, for a generator with skip-ahead. One jump is
// applied to whole vectors of states: lanes double until a chunk is full, and each further chunk
// of a wide tile is one jump from the last.
//
// `States` holds the lanes of a generator `States::G`, with room for a vector past `max_lanes`:
//   set(lane, state)
//   jump(jump, count, to)   writes the jumped states of the first `count` lanes to lanes `to` and
//                           on, and may overwrite up to one vector of lanes after those

template <class States>
class Origins {
  using G = typename States::G;
  using Jump = typename G::Jump;

 public:
  Origins(const Streams& streams, u64 words_per_step)
      : streams_(streams), words_per_step_(words_per_step) {}

  const Streams& streams() const { return streams_; }

  const States& of(const Chunk& chunk) {
    if (streams_.rule != nullptr) {
      start_by_rule(chunk);
    } else if (streams_.seed_per_stream) {
      seed_streams(chunk);
    } else {
      skip_to_streams(chunk);
    }
    if (chunk.segments > 1) {
      fill(chunk.width, chunk.lanes(), skip_words<G>(chunk.length * words_per_step_));
    }
    last_ = chunk;
    return states_;
  }

 private:
  void start_by_rule(const Chunk& chunk) {
    Start starts[max_lanes];
    streams_.list_starts(chunk.first_stream, chunk.width, starts);
    for (std::size_t k = 0; k < chunk.width; ++k)
      states_.set(k, DigitJumps<G>::shared().state_at(starts[k]));
    if (chunk.first_step == 0) return;
    states_.jump(skip_words<G>(chunk.first_step * words_per_step_), chunk.width, 0);
  }

  void seed_streams(const Chunk& chunk) {
    const u64 seed = streams_.seed_of(chunk.first_stream);
    for (std::size_t k = 0, width = chunk.width; k < width; ++k)
      states_.set(k, G::seeded(seed + k));
    const u64 word = chunk.first_step * words_per_step_;
    if (streams_.subsequence == 0 && streams_.offset + word == 0) return;
    if (last_.width == 0 || last_.first_step != chunk.first_step) {
      from_seed_ = skip_to<G>(streams_, 0, word);
    }
    states_.jump(from_seed_, chunk.width, 0);
  }

  void skip_to_streams(const Chunk& chunk) {
    if (last_.width == max_lanes && last_.first_step == chunk.first_step &&
        last_.first_stream + max_lanes == chunk.first_stream &&
        chunk.first_stream != streams_.early_streams) {
      static const Jump next_chunk = skip_subsequences<G>(max_lanes);
      states_.jump(next_chunk, chunk.width, 0);
    } else {
      states_.set(0, state_at<G>(streams_, chunk.first_stream, chunk.first_step * words_per_step_));
      if (chunk.width > 1) fill(1, chunk.width, skip_subsequences<G>(1));
    }
  }

  // `jump` leads from each lane to the one `filled` lanes later.
  void fill(std::size_t filled, std::size_t lanes, Jump jump) {
    for (; filled < lanes; filled *= 2, jump = jump.then(jump)) {
      states_.jump(jump, std::min(filled, lanes - filled), filled);
    }
  }

  States states_{};
  Streams streams_;
  u64 words_per_step_;
  Chunk last_;
  Jump from_seed_ = Jump::none();
};

constexpr std::size_t state_lanes = max_lanes + 16;
