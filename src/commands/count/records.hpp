// What `count` and `compare` share: their records, and the checks on them.
#pragma once

#include "commands/sweep_table.hpp"

namespace rngcount {

// The fields of `more` come after the row's provenance.
Record count_record(const Entry& entry, const engine::Total& total, std::optional<double> p_value,
                    const Record& more = {});

// Complains to the table if a final row misses --expect, or differs from its twin.
void check_count(const Request& request, SweepTable& table, const Entry& entry, std::size_t row);

}  // namespace rngcount
