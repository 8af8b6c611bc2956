// Where a row runs, and how its theory is completed there.
#pragma once

#include "engine/session.hpp"
#include "theory/analysis.hpp"

namespace rngcount::engine {

// Chooses the row's back end, unless it has one, and records it in the row's provenance. It refuses
// a math library other than the one that began the row. It calls `meanwhile` as Machine::choose
// does.
Side place(Session& session, Entry& row, const Demand& demand,
           const std::function<void()>& meanwhile = {});

// The demand, with exact math if `auto` is to place the row and no math library can change what it
// will show: its outputs, and any theory that the analysis gives it. A row that is stored keeps its
// math, since another machine may not settle what this one can.
Demand settled(Session& session, const Entry& row, Demand demand, const Inquiry& inquiry,
               const theory::Analysis* analysis);

// --expect checks a GPU's count, unless --backend asks for the CPU's. So these refuse a row that
// `auto` has given the host's math library, unless its count is settled.
void check_expectable(const Session& session, const Entry& row,
                      const std::function<bool()>& is_settled);
void check_expectable(Session& session, const Entry& row, const theory::Analysis& analysis);

// The side whose math library a row follows, once it is placed. An exact row takes the host's.
inline Side library_side(const Entry& row) {
  return row.ran.math == "exact" ? Side::cpu : row.plan.side.value();
}

// For Job::likely_samples. Only `auto` gives up any speed of the run itself for a quicker start.
double likely_samples(const Session& session, const Entry& row, double samples);

// What running so many samples of the job asks of a machine.
Demand demand_of(const Job& job, u64 samples, Math math);

// What theory may cost for the sake of a run of this size.
theory::Analysis::Limits theory_limits(const Session& session, u64 samples, Side side);

// On one core, what completing the analysis would take, if that is long enough for a GPU to help.
double theory_seconds(const Session& session, const theory::Analysis& analysis, u64 samples);

// Completes the analysis with the math library of that side, as part of the row's set-up.
void complete(Session& session, Entry& row, theory::Analysis& analysis, Side side,
              const theory::Analysis::Limits& limits);

// These let a GPU begin compiling what `complete`, or `aside`, will ask of it.
void expect_theory(Session& session, const theory::Analysis& analysis, u64 samples);
void expect_aside(Session& session, const Program& program, const Outputs& outputs);

// Runs a few cases beside the row's work, with its math library.
CaseRunner aside(Session& session, Entry& row);

// Runs cases as the row's own work, on its back end. Under `auto` that is the CPU for as long as
// the cases are settled. If it comes to a GPU, `rehearse` is to ask for the likely cases of the
// runner that it is given, which finds nothing but lets their kernels be compiled together.
CaseRunner case_runner(Session& session, Entry& row, u64 cases,
                       const std::function<void(const CaseRunner&)>& rehearse);

}  // namespace rngcount::engine
