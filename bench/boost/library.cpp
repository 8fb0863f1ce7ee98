// Boost.Redis asks each program to compile its sources once.
#include <boost/redis/src.hpp>
