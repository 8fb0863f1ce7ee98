#include <cstdlib>
#include <string>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <redgrid/error.hpp>

int main() {
  boost::asio::io_context context;
  std::string cause;
  post(context, [&] { cause = make_error_code(redgrid::Errc::timeout).message(); });
  context.run();
  return cause == "timed out" ? EXIT_SUCCESS : EXIT_FAILURE;
}
