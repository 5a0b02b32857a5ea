#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <type_traits>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

// Inside fields(), for members that are stored under their own names. A released key never changes:
// when its member is renamed, call io.field() with the old key.
#define HEADROOM_FIELDS(...) \
  BOOST_PP_SEQ_FOR_EACH(HEADROOM_FIELD, , BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
#define HEADROOM_FIELD(r, data, member) io.field(BOOST_PP_STRINGIZE(member), it.member);

// How a type tells json::Writer and json::Reader about itself. Both are found by argument-dependent
// lookup, in namespace headroom::json:
//
//   void fields(auto& io, Is<Pair> auto& it);  // calls io.field(KEY, it.MEMBER) for each member
//   auto names(Tag<Severity>);                 // a range of Named<Severity>
namespace headroom::json {

// A T, const or not, so that one list of fields serves writing and reading.
template <class Value, class T>
concept Is = std::same_as<std::remove_const_t<Value>, T>;

template <class T>
concept Enum = std::is_enum_v<T>;

template <Enum T>
struct Tag {};

template <Enum T>
struct Named {
  T value;
  std::string_view name;
};

// For an enumeration that has a name_of().
template <Enum... T>
auto by_name_of(T... values) {
  return std::array{Named<T>{values, name_of(values)}...};
}

}  // namespace headroom::json
