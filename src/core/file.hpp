#pragma once

/// \file
/// The files that settings name, which both the settings' readers and TLS open.

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace redgrid::detail {

/// The most that is read of one file of settings or certificates.
inline constexpr std::size_t max_file_size = std::size_t{1} << 20U;

/// What is at `path`, after following links.
std::filesystem::file_type type_of_file(const std::string& path);

/// A file's bytes. Throws `Errc::invalid_config`, with `context` before the file's name.
std::string read_file(const std::string& path, std::string_view context = {});

/// Throws `Errc::invalid_config`, naming the file unless `path` may hold a secret.
[[noreturn]] void refuse_file(std::string_view context, const std::string& path,
                              std::string_view cause);

/// Throws if a file is a key store in Java's own format, with the command that converts it.
void refuse_java_key_store(std::string_view bytes, const std::string& path,
                           std::string_view context);

}  // namespace redgrid::detail
