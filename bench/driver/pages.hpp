#pragma once

#include <filesystem>
#include <vector>

#include "results.hpp"
#include "rows.hpp"

/// Results in the forms that docs/performance.md shows. Rows without a ratio are left out.
namespace bench {

/// A Markdown table of speeds, ratios and targets.
void write_table(const std::filesystem::path& path, const std::vector<Row>& rows,
                 const Results& results);

/// An SVG chart of each row's share of its target.
void write_chart(const std::filesystem::path& path, const std::vector<Row>& rows,
                 const Results& results);

}  // namespace bench
