// A request in, results on standard output.
#pragma once

#include "engine/resumable.hpp"

namespace rngcount {

Exit run_command(const Request& request, Machine& machine);

// The version, and the CUDA and SIMD support that is built in.
std::string version_text();

Exit count(Session& session);
Exit draw(Session& session);
Exit exact(Session& session);
Exit compare(Session& session);
Exit find(Session& session);
Exit force(Session& session);
Exit tally(Session& session);
Exit sample(Session& session);
Exit integrate(Session& session);
Exit merge(Session& session);
Exit devices(Session& session);

// These print rows that `merge` has read, as the command that stored them would.
Exit report_counts(const Request& request, std::span<const Entry> rows,
                   const engine::Shortfall& shortfall);
Exit report_comparison(const Request& request, std::span<const Entry> rows,
                       const engine::Shortfall& shortfall);
Exit report_tallies(const Request& request, std::span<const Entry> rows,
                    const engine::Shortfall& shortfall);

// Throws a UsageError if the output options do not suit these tallies.
void check_tally_output(const Request& request, std::span<const Entry> rows);

}  // namespace rngcount
