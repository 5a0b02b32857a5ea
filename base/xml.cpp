#include "base/xml.h"

#include <algorithm>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace headroom {
namespace {

// Stops at the first node that we do not take.
class XmlLimits final : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& node) override {
    last = node;
    return node.type() != pugi::node_doctype &&
           (depth() < kMostXmlDepth || node.type() != pugi::node_element);
  }

  pugi::xml_node last;
};

}  // namespace

std::size_t line_at(std::string_view text, std::ptrdiff_t offset) {
  return 1 + std::ranges::count(text.substr(0, std::max<std::ptrdiff_t>(offset, 0)), '\n');
}

void load_xml(std::string_view text, std::string_view name, pugi::xml_document& document) {
  const auto refuse = [&](std::ptrdiff_t offset, std::string_view cause) {
    throw InputError(fmt::format("{}:{}: {}", name, line_at(text, offset), cause));
  };
  if (text.size() > kMostXmlBytes)
    refuse(0, fmt::format("XML may have at most {}", format_bytes(kMostXmlBytes)));
  const pugi::xml_parse_result result = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_fragment | pugi::parse_doctype,
      pugi::encoding_utf8);
  if (!result) {
    refuse(result.offset,
           fmt::format("the XML is cut off or damaged ({})", lower_case(result.description())));
  }
  XmlLimits limits;
  if (document.traverse(limits)) return;
  refuse(limits.last.offset_debug(),
         limits.last.type() == pugi::node_doctype
             ? "XML with a DOCTYPE is not read, since that can declare entities"
             : fmt::format("XML may be nested at most {} deep", format_number(kMostXmlDepth)));
}

}  // namespace headroom
