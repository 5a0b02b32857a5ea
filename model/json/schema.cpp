#include <algorithm>
#include <deque>
#include <functional>
#include <set>

#include <boost/core/demangle.hpp>

#include "model/json/json.h"
#include "model/json/report.h"
#include "model/json/writer.h"

namespace headroom::json {
namespace {

using Names = std::vector<std::string>;

// What every report of the format has. Any other field is absent from those of earlier releases.
const std::map<std::string, Names>& required_fields() {
  static const std::map<std::string, Names> by_type{
      {"Connection", {"connect_ms", "round_trip_ms"}},
      {"Finding", {"rule", "severity", "status", "summary", "apply", "undo"}},
      {"Histogram", {"count", "p50", "p95", "p99", "max", "bins"}},
      {"Index", {"name", "table", "bytes", "density"}},
      {"Load", {"per_second"}},
      {"LoggedStatement", {"sql", "calls", "total_ms"}},
      {"NotChecked", {"rule", "reason"}},
      {"Operation", {"name", "ok", "failed", "skipped", "timeouts", "retries", "latency_ms"}},
      {"Statement", {"sql", "calls", "total_ms"}},
      {"TraceSummary", {"jobs", "tasks"}}};
  return by_type;
}

// "headroom::Curve::Point" is "Curve.Point".
std::string name_of(const std::type_info& type) {
  std::string name = boost::core::demangle(type.name()).substr(std::size("headroom::") - 1);
  for (std::size_t at = 0; (at = name.find("::")) != std::string::npos;) name.replace(at, 2, ".");
  return name;
}

}  // namespace

// Writes the keywords of one schema.
struct Schema {
  const std::type_info* type;
  std::function<void()> write;
};

void fields(Writer& /*out*/, const Schema& it) { it.write(); }

class Describer;
void fields(Describer& io, const Histogram& it);

// Takes the same calls as Writer, and writes the schema of what Writer would write. It looks only
// at the types of the members.
class Describer {
 public:
  explicit Describer(Writer& out) : out_(out) {}

  template <class T>
  void field(std::string_view key, const T& /*member*/) {
    add(key, {&typeid(T), [this] { describe(Of<T>{}); }});
  }
  void derived(std::string_view key, const auto& member) { field(key, member); }
  void optional_field(std::string_view key, const auto& member) {
    field(key, blank<std::remove_cvref_t<decltype(*member)>>());
  }
  void flattened(std::string_view /*sign*/, const auto& member) {
    add_fields_of<std::remove_cvref_t<decltype(*member)>>();
  }
  void group(std::string_view key, bool /*present*/, const auto& add_fields) {
    add(key, {&typeid(add_fields), [this, add_fields] { object(add_fields); }});
  }

  void object(const std::function<void()>& add_fields) {
    add_fields();
    const auto properties = std::exchange(properties_, {});
    type("object");
    out_.group("properties", true, [&] {
      for (const auto& property : properties) {
        out_.group(property.first, true, [&] { any_of(property.second); });
      }
    });
  }
  template <class T>
  void add_fields_of() {
    fields(*this, blank<T>());
  }
  // Of every record that was referred to, or that those refer to.
  void add_definitions() {
    for (; !undefined_.empty(); undefined_.pop_front()) {
      const auto& [name, add_fields] = undefined_.front();
      define(name, add_fields);
    }
  }

 private:
  template <class T>
  struct Of {};
  using Property = std::pair<std::string, std::vector<Schema>>;

  template <class T>
  static const T& blank() {
    static const T value{};
    return value;
  }
  // Different commands may write different things under one key.
  void add(std::string_view key, Schema schema) {
    auto property = std::ranges::find(properties_, key, &Property::first);
    if (property == properties_.end())
      property = properties_.insert(property, {std::string(key), {}});
    if (std::ranges::count(property->second, schema.type, &Schema::type) > 0) return;
    property->second.push_back(std::move(schema));
  }
  void any_of(const std::vector<Schema>& schemas) {
    if (schemas.size() == 1) return schemas.front().write();
    out_.field("anyOf", schemas);
  }
  template <class T>
  void describe_as(std::string_view key) {
    out_.group(key, true, [&] { describe(Of<T>{}); });
  }
  void define(const std::string& name, const std::function<void()>& add_fields) {
    out_.group(name, true, [&] {
      object(add_fields);
      if (required_fields().contains(name)) out_.field("required", required_fields().at(name));
    });
  }
  void type(const std::string& name) {
    if (std::exchange(may_be_null_, false)) {
      out_.field("type", Names{name, "null"});
    } else {
      out_.field("type", name);
    }
  }

  void describe(Of<std::string> /*of*/) { type("string"); }
  void describe(Of<bool> /*of*/) { type("boolean"); }
  // One that is not finite is written as null.
  void describe(Of<double> /*of*/) {
    may_be_null_ = true;
    type("number");
  }
  template <std::integral T>
  void describe(Of<T> /*of*/) {
    type("integer");
    if (std::unsigned_integral<T>) out_.field("minimum", 0);
  }
  template <Enum T>
  void describe(Of<T> /*of*/) {
    std::vector<std::optional<std::string>> choices;
    for (const Named<T>& named : names(Tag<T>{})) choices.emplace_back(named.name);
    if (std::exchange(may_be_null_, false)) choices.emplace_back();
    out_.field("enum", choices);
  }
  template <class T>
  void describe(Of<std::optional<T>> /*of*/) {
    may_be_null_ = true;
    describe(Of<T>{});
  }
  template <class First, class Second>
  void describe(Of<std::pair<First, Second>> /*of*/) {
    type("array");
    out_.field("minItems", 2);
    out_.field("maxItems", 2);
  }
  template <class T>
  void describe(Of<std::vector<T>> /*of*/) {
    type("array");
    describe_as<T>("items");
  }
  template <class Key, class T>
  void describe(Of<std::map<Key, T>> /*of*/) {
    type("object");
    if constexpr (Enum<Key>) describe_as<Key>("propertyNames");
    describe_as<T>("additionalProperties");
  }
  template <class T>
    requires std::is_class_v<T>
  void describe(Of<T> /*of*/) {
    const std::string name = name_of(typeid(T));
    if (known_.insert(name).second) undefined_.emplace_back(name, [this] { add_fields_of<T>(); });
    if (std::exchange(may_be_null_, false)) {
      out_.group("if", true, [&] { out_.field("type", std::string("null")); });
      out_.group("else", true, [&] { out_.field("$ref", "#/$defs/" + name); });
    } else {
      out_.field("$ref", "#/$defs/" + name);
    }
  }

  Writer& out_;
  std::vector<Property> properties_;  // of the object whose fields are being added
  bool may_be_null_ = false;          // the value that is described next
  std::set<std::string> known_;
  std::deque<std::pair<std::string, std::function<void()>>> undefined_;
};

void fields(Describer& io, const Histogram& it) {
  io.field("count", it.count());
  for (const char* key : {"mean", "p50", "p95", "p99", "max", "sum"}) io.field(key, it.mean());
  io.field("bins", std::vector<std::pair<double, std::uint64_t>>());
}

}  // namespace headroom::json

namespace headroom {

std::string report_schema() {
  json::Writer out(/*open_levels=*/4);
  json::Describer describer(out);
  out.object([&] {
    out.field("$schema", std::string("https://json-schema.org/draft/2020-12/schema"));
    out.field("title", "Headroom's report.json, format " + std::to_string(kReportFormat));
    out.field("description",
              std::string("A command writes the fields that apply to it. What was not measured is "
                          "null or absent. Later releases may add fields. See report.md."));
    out.field("required", std::vector<std::string>{"format", "command", "findings", "not_checked"});
    describer.object([&] {
      describer.field("format", kReportFormat);
      describer.add_fields_of<Report>();
    });
    out.group("$defs", true, [&] { describer.add_definitions(); });
  });
  return std::move(out).text() + '\n';
}

}  // namespace headroom
