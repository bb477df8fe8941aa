#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/bind.hpp"
#include "formula/formula.hpp"

namespace longtau {
namespace {

TEST(Formula, FollowsTheUsualRules) {
  EXPECT_EQ(Formula("-y^2", {"y"})(3.0), -9);
  EXPECT_EQ(Formula("2**3 + 2^-1")(), 8.5);
  EXPECT_EQ(Formula("y < 0 ? 1 : y < 2 && y != 1 ? 2 : 3", {"y"})(1.5), 2);
  EXPECT_EQ(Formula("pi")(), std::numbers::pi);
  EXPECT_EQ(Formula("log(exp(2))")(), 2);
  EXPECT_TRUE(std::isnan(Formula("max(0, sqrt(y))", {"y"})(-1.0)));
}

TEST(Formula, RefusesWhatIsNoFormula) {
  for (const std::string text : {"", "y=5", "0,5", "2y", "x", "sin(", "1 ? 2", "\"text\"", "max(1)"}) {
    EXPECT_THROW(Formula(text, {"y"}), FormulaError) << text;
  }
  std::string deep;
  for (std::size_t i = 0; i < Formula::max_depth; ++i) deep += "y+(";
  EXPECT_THROW(Formula(deep + 'y' + std::string(Formula::max_depth, ')'), {"y"}), FormulaError);
  EXPECT_THROW(Formula(std::string(Formula::max_length + 1, '1')), FormulaError);
}

TEST(Formula, RecognisesSumsOfPowers) {
  const auto polynomial = [](const char* text) { return Formula(text, {"y"}).polynomial(4); };
  EXPECT_EQ(polynomial("1/2 - y^2"), (std::vector{0.5, 0.0, -1.0}));
  EXPECT_EQ(polynomial("y*(1 - y)/sqrt(4)"), (std::vector{0.0, 0.5, -0.5}));
  for (const char* text : {"(y - 1000)^2", "y^5", "1/y", "y^0.5", "sin(y)", "2^y"})
    EXPECT_FALSE(polynomial(text)) << text;
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(to_number("010"), 10);
  EXPECT_EQ(to_number("2^24"), 1 << 24);
  EXPECT_EQ(to_number("+2e6"), 2e6);
  for (const char* text : {"nan", ".nan", "inf", "1/0", "1,5", "1 000", "1e999"}) EXPECT_FALSE(to_number(text)) << text;
}

TEST(Numbers, RangesAreExactToTheDigitsTyped) {
  const auto range = [](double from, double to, const char* key, double value, bool log = false) {
    return expand_range(Value::map({{"from", from}, {"to", to}, {key, value}}), "r", log);
  };
  EXPECT_EQ(range(0.35, 0.7, "step", 0.05), (std::vector{0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7}));
  EXPECT_EQ(range(0.3, -0.15, "step", -0.1), (std::vector{0.3, 0.2, 0.1, 0.0, -0.1}));
  EXPECT_EQ(range(1e-4, 0.1, "count", 4, true), (std::vector{1e-4, 1e-3, 1e-2, 0.1}));
  EXPECT_THROW(range(0, 1, "step", 0), InputError);
  EXPECT_THROW(range(0, 1, "step", 1e-12), InputError);
}

TEST(Archive, RestoresWhatItSavedAndRefusesLess) {
  Value value = Value::map({{"a.b", Value::list({1, "two"})}});
  Archive saved;
  saved(value);
  Value copy;
  Archive(saved.bytes())(copy);
  EXPECT_EQ(to_string(copy), "{a: {b: [1, two]}}");
  for (std::size_t size = 0; size < saved.bytes().size(); ++size) {
    EXPECT_THROW(Archive(std::string_view(saved.bytes()).substr(0, size))(copy), Failure);
  }
}

}  // namespace
}  // namespace longtau
