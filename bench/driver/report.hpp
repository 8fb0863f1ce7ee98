#pragma once

#include <string>
#include <vector>

#include "results.hpp"
#include "rows.hpp"

namespace bench {

/// Prints one line of figures as they come in.
void print_result(const Row& row, const std::string& contender, const Result& result);
/// Prints why a contender has no figures.
void print_absence(const Row& row, const std::string& contender, const std::string& reason);

/// Prints redgrid's ratios against the targets. Where `measured` lacks a figure, one from `earlier`
/// stands in and is marked.
void print_ratios(const std::vector<Row>& rows, const Results& measured, const Results& earlier);

}  // namespace bench
