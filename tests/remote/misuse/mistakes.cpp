#include <string>

#include <redgrid/services/remote_service.hpp>

struct Shop {
  int price(const std::string& item);
  void fill(std::string& basket);
};

#if defined(OUT_PARAMETER)
REDGRID_REMOTE_INTERFACE(Shop, "Shop", price, fill);
#elif !defined(UNDECLARED)
REDGRID_REMOTE_INTERFACE(Shop, "Shop", price);
#endif

int ask(const redgrid::RRemoteService& service) {
#if defined(WRONG_ARGUMENT)
  return service.get<Shop>().price(7);
#else
  return service.get<Shop>().price("tea");
#endif
}
