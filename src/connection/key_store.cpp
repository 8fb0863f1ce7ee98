#include "connection/key_store.hpp"

#include <new>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <redgrid/error.hpp>

#include "core/file.hpp"
#include "core/text.hpp"

namespace redgrid::detail {
namespace {

// Without this OpenSSL would ask on the terminal.
int give_password(char* buffer, int size, int /*writing*/, void* password) {
  const std::string& text = static_cast<const Secret*>(password)->reveal();
  return static_cast<int>(text.copy(buffer, static_cast<std::size_t>(size)));
}

}  // namespace

KeyStore::KeyStore(std::string_view setting, const std::string& file, const std::string& pem,
                   const Secret& password)
    : subject_(fmt::format("TlsConfig::{}_pem: cannot use it", setting)),
      bytes_(pem),
      password_(password) {
  ERR_clear_error();
  if (!pem.empty()) return;
  const std::string context = fmt::format("TlsConfig::{}_file: ", setting);
  bytes_ = read_file(file, context);
  refuse_java_key_store(bytes_, file, context);
  subject_ = context + "cannot use " + in_quotes(file);
}

void KeyStore::require(bool succeeded, std::string_view remedy) const {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  if (succeeded) return;
  throw Error(Errc::invalid_config,
              fmt::format("{}: {}{}{}", subject_, reason != nullptr ? reason : "nothing was found",
                          remedy.empty() ? "" : "; ", remedy));
}

bool KeyStore::is_pem() const { return bytes_.contains("-----BEGIN "); }

KeyStore::Owned<BIO> KeyStore::open() const {
  Owned<BIO> input(BIO_new_mem_buf(bytes_.data(), static_cast<int>(bytes_.size())), BIO_free_all);
  if (!input) throw std::bad_alloc();
  return input;
}

KeyStore::Contents KeyStore::unpack_pkcs12() const {
  const Owned<PKCS12> store(d2i_PKCS12_bio(open().get(), nullptr), PKCS12_free);
  require(store != nullptr, "it must be PEM or PKCS#12");
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  require(PKCS12_parse(store.get(), password_.reveal().c_str(), &key, &own, &others) == 1,
          "check its password; a store encrypted with RC2 must be exported again");

  Contents contents;
  contents.key.reset(key);
  if (own != nullptr) contents.certificates.emplace_back(own, X509_free);
  while (X509* other = sk_X509_shift(others)) contents.certificates.emplace_back(other, X509_free);
  sk_X509_free(others);
  return contents;
}

std::vector<KeyStore::Owned<X509>> KeyStore::certificates() const {
  std::vector<Owned<X509>> found;
  if (is_pem()) {
    const Owned<BIO> input = open();
    while (X509* next = PEM_read_bio_X509_AUX(input.get(), nullptr, give_password,
                                              const_cast<Secret*>(&password_))) {
      found.emplace_back(next, X509_free);
    }
    require(ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE);  // the text's end
  } else {
    found = unpack_pkcs12().certificates;
  }
  require(!found.empty(), "it must hold a certificate");
  return found;
}

KeyStore::Owned<EVP_PKEY> KeyStore::key() const {
  Owned<EVP_PKEY> found =
      is_pem() ? Owned<EVP_PKEY>(PEM_read_bio_PrivateKey(open().get(), nullptr, give_password,
                                                         const_cast<Secret*>(&password_)),
                                 EVP_PKEY_free)
               : unpack_pkcs12().key;
  require(found != nullptr, "it must hold a private key, which key_password opens if encrypted");
  return found;
}

}  // namespace redgrid::detail
