#include "loadgen/script/functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "loadgen/script/hashes.h"
#include "loadgen/script/limits.h"
#include "loadgen/script/random.h"

namespace headroom::loadgen {
namespace {

using Arguments = std::span<const Value>;
using Integer = std::int64_t;
using Trait = Function::Trait;

bool any_real(Arguments values) { return std::ranges::any_of(values, &Value::is_real); }

[[noreturn]] void overflow() { throw ScriptFault("the result does not fit in a 64-bit integer"); }

Value add(Arguments values, Random& /*random*/) {
  if (any_real(values)) return Value::real(values[0].to_real() + values[1].to_real());
  Integer sum = 0;
  if (__builtin_add_overflow(values[0].to_integer(), values[1].to_integer(), &sum)) overflow();
  return Value::integer(sum);
}

Value subtract(Arguments values, Random& /*random*/) {
  if (any_real(values)) return Value::real(values[0].to_real() - values[1].to_real());
  Integer rest = 0;
  if (__builtin_sub_overflow(values[0].to_integer(), values[1].to_integer(), &rest)) overflow();
  return Value::integer(rest);
}

Value multiply(Arguments values, Random& /*random*/) {
  if (any_real(values)) return Value::real(values[0].to_real() * values[1].to_real());
  Integer product = 0;
  if (__builtin_mul_overflow(values[0].to_integer(), values[1].to_integer(), &product)) overflow();
  return Value::integer(product);
}

Integer divisor(const Value& value) {
  if (value.to_integer() == 0) throw ScriptFault("division by zero");
  return value.to_integer();
}

Value divide(Arguments values, Random& /*random*/) {
  if (any_real(values)) return Value::real(values[0].to_real() / values[1].to_real());
  const Integer left = values[0].to_integer();
  const Integer right = divisor(values[1]);
  if (right == -1 && left == std::numeric_limits<Integer>::min()) overflow();
  return Value::integer(left / right);
}

Value modulo(Arguments values, Random& /*random*/) {
  const Integer left = values[0].to_integer();
  const Integer right = divisor(values[1]);
  return Value::integer(right == -1 ? 0 : left % right);
}

template <class Compare>
Value compare(Arguments values, Random& /*random*/) {
  return Value::boolean(any_real(values)
                            ? Compare()(values[0].to_real(), values[1].to_real())
                            : Compare()(values[0].to_integer(), values[1].to_integer()));
}

template <auto operation>
Value on_integers(Arguments values, Random& /*random*/) {
  return Value::integer(operation(values[0].to_integer(), values[1].to_integer()));
}

// A count outside 0 to 63 wraps, as it does on the processors that pgbench runs on.
Integer shift_left(Integer bits, Integer count) { return bits << (count & 63); }
Integer shift_right(Integer bits, Integer count) { return bits >> (count & 63); }

Value is(Arguments values, Random& /*random*/) {
  return Value::boolean(values[0].type() == values[1].type() &&
                        values[0].is_true() == values[1].is_true());
}

Value logical_not(Arguments values, Random& /*random*/) {
  return Value::boolean(!values[0].to_boolean());
}

Value absolute(Arguments values, Random& random) {
  if (values[0].is_real()) return Value::real(std::fabs(values[0].to_real()));
  if (values[0].to_integer() >= 0) return values[0];
  return subtract(std::array{Value::integer(0), values[0]}, random);
}

template <class Compare>
Value extreme(Arguments values, Random& /*random*/) {
  if (any_real(values)) {
    return Value::real(std::ranges::min(values, Compare(), &Value::to_real).to_real());
  }
  return Value::integer(std::ranges::min(values, Compare(), &Value::to_integer).to_integer());
}

template <double (*operation)(double)>
Value on_real(Arguments values, Random& /*random*/) {
  return Value::real(operation(values[0].to_real()));
}

Value power(Arguments values, Random& /*random*/) {
  return Value::real(std::pow(values[0].to_real(), values[1].to_real()));
}

Value permuted(Arguments values, Random& /*random*/) {
  const Integer size = values[1].to_integer();
  if (size < 1) throw ScriptFault("the size given to permute must be above 0");
  return Value::integer(permute(values[0].to_integer(), size, values[2].to_integer()));
}

Value uniform(Arguments values, Random& random) {
  return Value::integer(random.uniform(values[0].to_integer(), values[1].to_integer()));
}

template <auto draw>
Value skewed(Arguments values, Random& random) {
  return Value::integer(
      (random.*draw)(values[0].to_integer(), values[1].to_integer(), values[2].to_real()));
}

constexpr auto kOperators = std::to_array<Function>({
    {"+", 2, 2, add},
    {"-", 2, 2, subtract},
    {"*", 2, 2, multiply},
    {"/", 2, 2, divide},
    {"%", 2, 2, modulo},
    {"=", 2, 2, compare<std::equal_to<>>},
    {"<>", 2, 2, compare<std::not_equal_to<>>},
    {"!=", 2, 2, compare<std::not_equal_to<>>},
    {"<", 2, 2, compare<std::less<>>},
    {"<=", 2, 2, compare<std::less_equal<>>},
    {">", 2, 2, compare<std::greater<>>},
    {">=", 2, 2, compare<std::greater_equal<>>},
    {"&", 2, 2, on_integers<std::bit_and<>{}>},
    {"|", 2, 2, on_integers<std::bit_or<>{}>},
    {"#", 2, 2, on_integers<std::bit_xor<>{}>},
    {"<<", 2, 2, on_integers<shift_left>},
    {">>", 2, 2, on_integers<shift_right>},
    {"not", 1, 1, logical_not},
    {"is", 2, 2, is, Trait::takes_null},
});

constexpr auto kFunctions = std::to_array<Function>({
    {"abs", 1, 1, absolute},
    {"debug", 1, 1, [](Arguments values, Random&) { return values[0]; }},
    {"double", 1, 1, [](Arguments values, Random&) { return Value::real(values[0].to_real()); }},
    {"exp", 1, 1, on_real<::exp>},
    {"greatest", 1, kMaxFunctionArguments, extreme<std::greater<>>},
    {"hash", 1, 2, on_integers<hash_murmur2>, Trait::seeded},
    {"hash_fnv1a", 1, 2, on_integers<hash_fnv1a>, Trait::seeded},
    {"hash_murmur2", 1, 2, on_integers<hash_murmur2>, Trait::seeded},
    {"int", 1, 1, [](Arguments values, Random&) { return Value::integer(values[0].to_integer()); }},
    {"least", 1, kMaxFunctionArguments, extreme<std::less<>>},
    {"ln", 1, 1, on_real<::log>},
    {"mod", 2, 2, modulo},
    {"permute", 2, 3, permuted, Trait::seeded},
    {"pi", 0, 0, [](Arguments, Random&) { return Value::real(std::numbers::pi); }},
    {"pow", 2, 2, power},
    {"power", 2, 2, power},
    {"random", 2, 2, uniform},
    {"random_exponential", 3, 3, skewed<&Random::exponential>},
    {"random_gaussian", 3, 3, skewed<&Random::gaussian>},
    {"random_zipfian", 3, 3, skewed<&Random::zipfian>},
    {"sqrt", 1, 1, on_real<::sqrt>},
});

const Function* find_in(std::span<const Function> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Function::name);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace

const Function* find_function(std::string_view name) { return find_in(kFunctions, name); }
const Function* find_operator(std::string_view symbol) { return find_in(kOperators, symbol); }

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  names.reserve(kFunctions.size());
  for (const Function& function : kFunctions) names.emplace_back(function.name);
  return names;
}

}  // namespace headroom::loadgen
