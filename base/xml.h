#pragma once

#include <cstddef>
#include <string_view>

namespace pugi {
class xml_document;
}

namespace headroom {

constexpr std::size_t kMostXmlBytes = 200'000'000;
constexpr int kMostXmlDepth = 1000;

// Parses UTF-8, whatever its declaration says. It may have several roots, and text between them. A
// DOCTYPE is refused, so no entity is ever fetched or expanded. Throws InputError, whose message
// starts with "NAME:LINE: ".
void load_xml(std::string_view text, std::string_view name, pugi::xml_document& document);

// From 1. `offset` is in bytes.
std::size_t line_at(std::string_view text, std::ptrdiff_t offset);

}  // namespace headroom
