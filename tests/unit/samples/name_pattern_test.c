#include "decoder/samples/name_pattern.h"

#include "base/cleanup.h"
#include "decoder/image/symbols/symbol.h"
#include "tests/unit/support/test.h"

/* As g++, rustc and Go spell them. */
#define PARSE_INT "_Z5parsei"			  /* parse(int) */
#define PARSE_TEXT "_Z5parsePKc"		  /* parse(const char *) */
#define JSON_PARSE "_ZN4json5parseEi"		  /* json::parse(int) */
#define TIMES "_ZNK4json5ValuemlERKS0_"		  /* Value::operator*(const Value &) const */
#define INDEX "_ZNK4json5ValueixEi"		  /* Value::operator[](int) const */
#define LESS "_ZNK4json5ValueltERKS0_"		  /* Value::operator<(const Value &) const */
#define TWICE "_Z5twiceIiET_S0_"		  /* twice<int>(int) */
#define LABEL "_Z5labelB5cxx11i"		  /* std::string label(int) */
#define HIDDEN "_ZN2ns12_GLOBAL__N_16helperEv"	  /* namespace ns { namespace { helper() */
#define PUSH "_ZNSt6vectorIiSaIiEE9push_backERKi" /* std::vector<int>::push_back */
#define APPEND "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendERKS4_"
#define AREA "_ZN44_$LT$r..geo..Sq$u20$as$u20$r..geo..Shape$GT$4area17hcc9ab7f852148344E"
#define SERVE "net/http.(*Server).Serve"

static const struct {
	const char *typed, *symbol;
	enum name_fit fit;
} cases[] = {
	{ "parse", PARSE_INT, FIT_EXACT },
	{ "parse", JSON_PARSE, FIT_LOOSE },
	{ "::parse", JSON_PARSE, FIT_NONE },
	{ "arse", JSON_PARSE, FIT_NONE },
	{ "son::parse", JSON_PARSE, FIT_NONE },
	{ "json::parse", PARSE_INT, FIT_NONE },
	{ " parse ( int ) ", PARSE_INT, FIT_EXACT },
	{ "parse(int)", PARSE_TEXT, FIT_NONE },
	{ "parse()", PARSE_INT, FIT_NONE },
	{ "parse(const char *)", PARSE_TEXT, FIT_EXACT },
	{ "parse(char*)", PARSE_TEXT, FIT_NONE },
	{ "helper(void)", HIDDEN, FIT_LOOSE },
	{ "ns::helper", HIDDEN, FIT_LOOSE },

	{ "operator*", TIMES, FIT_LOOSE },
	{ "operator*", LESS, FIT_NONE },
	{ "*::operator*", LESS, FIT_NONE },
	{ "*operator*", LESS, FIT_LOOSE },
	{ "operator *(const Value&)", TIMES, FIT_LOOSE },
	{ "operator[]", INDEX, FIT_LOOSE },
	{ "operator[]", LESS, FIT_NONE },
	{ "json::Value::operator [] (int) const", INDEX, FIT_EXACT },
	{ "Value::operator<", LESS, FIT_LOOSE },

	{ "operator<", "std::operator< <char>", FIT_LOOSE },
	{ "operator<<", "std::operator< <char>", FIT_NONE },
	{ "std::operator<<", "std::operator<< <char>", FIT_LOOSE },
	{ "twice", TWICE, FIT_LOOSE },
	{ "twice< int >", TWICE, FIT_EXACT },
	{ "twice<long>", TWICE, FIT_NONE },
	{ "label", LABEL, FIT_EXACT },
	{ "std::vector<int>::push_back", PUSH, FIT_EXACT },
	{ "std::vector<int,std::allocator<int>>::push_back", PUSH, FIT_EXACT },
	{ "vector<...>::push_back", PUSH, FIT_LOOSE },
	{ "vector::push_back", PUSH, FIT_LOOSE },
	{ "std::string::append(const std::string &)", APPEND, FIT_EXACT },
	{ "basic_string::append", APPEND, FIT_LOOSE },

	{ "pars?", JSON_PARSE, FIT_LOOSE },
	{ "[jk]son::*", TIMES, FIT_LOOSE },
	{ "[off CPU]", "f", FIT_NONE },
	{ "Val*", TIMES, FIT_NONE },
	{ "*alloc*", PUSH, FIT_NONE },
	{ "p*(int)", PARSE_TEXT, FIT_NONE },

	{ "Sq::area", AREA, FIT_LOOSE },
	{ "geo::Shape::area", AREA, FIT_LOOSE },
	{ "<Sq as Shape>::area", AREA, FIT_LOOSE },
	{ "<Sq as Debug>::area", AREA, FIT_NONE },
	{ "geo::*", AREA, FIT_LOOSE },
	{ "area#cc9a", AREA, FIT_LOOSE },
	{ "area#cc9b", AREA, FIT_NONE },
	{ "<r::geo::Sq as r::geo::Shape>::area::hcc9ab7f852148344", AREA, FIT_EXACT },

	{ "Serve", SERVE, FIT_LOOSE },
	{ "http.Server.Serve", SERVE, FIT_LOOSE },
	{ "(*Server).Serve", SERVE, FIT_LOOSE },
	{ "(*Server).Serve", "net/http.(*TestServer).Serve", FIT_NONE },
	{ "http.*", SERVE, FIT_LOOSE },
	{ "runtime.memmove", "runtime.memmove.abi0", FIT_LOOSE },
	{ "Sort", "slices.Sort[go.shape.int]", FIT_LOOSE },
};

static void a_typed_name_fits_what_a_person_means_by_it(void **state)
{
	AUTO(arena_deinit) struct arena arena = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *symbol = cases[i].symbol;
		AUTO_FREE char *plain = symbol_demangle(symbol);
		struct name_pattern pattern;
		struct name_parts name;
		enum name_fit fit;

		assert_true(name_pattern_init(&pattern, cases[i].typed, &arena));
		assert_true(name_parts_init(&name, plain ?: symbol, symbol, "", &arena));
		assert_true(name_pattern_fit(&pattern, &name, &arena, &fit));
		if (fit != cases[i].fit)
			fail_msg("'%s' fits %s by %d", cases[i].typed, name.path, fit);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_typed_name_fits_what_a_person_means_by_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
