/* gcc gives no linkage name to a function of C++ that is local to its file, but nests its DIE. */
#include <dwarf.h>

#include "decoder/image/dwarf/dies.h"

bool die_follow(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), die);
}

/* Moves `scope` to the child that is `inner`, or holds it. */
static bool descend(Dwarf_Die *scope, const Dwarf_Die *inner)
{
	Dwarf_Die next;

	if (dwarf_child(scope, &next) != 0)
		return false;
	do
		*scope = next;
	while (dwarf_siblingof(&next, &next) == 0 && next.addr <= inner->addr);
	return true;
}

/* Appends a scope to `name`, which is NULL once memory has run out. */
static const char *add_scope(struct arena *arena, const char *name, Dwarf_Die *scope)
{
	const char *own = dwarf_diename(scope);
	int tag = dwarf_tag(scope);

	if (!name || tag == DW_TAG_lexical_block)
		return name;
	if (tag == DW_TAG_namespace && !own)
		own = "(anonymous namespace)";
	if (own && *own != '<' && strncmp(own, "._anon", strlen("._anon")) != 0)
		return arena_printf(arena, "%s%s::", name, own);
	return arena_printf(arena, "%s{lambda:%u}::", name, die_number(scope, DW_AT_decl_line));
}

static const char *scoped_name(struct arena *arena, Dwarf_Die *declaration, const char *plain)
{
	const char *scopes = "";
	Dwarf_Die scope;

	if (!dwarf_diecu(declaration, &scope, NULL, NULL) || dwarf_srclang(&scope) == DW_LANG_C99 ||
	    dwarf_srclang(&scope) == DW_LANG_C11 || dwarf_srclang(&scope) == DW_LANG_C89)
		return plain;
	for (unsigned i = 0; i < MAX_NESTING && descend(&scope, declaration); i++) {
		if (scope.addr == declaration->addr)
			return scopes && *scopes ? arena_printf(arena, "%s%s", scopes, plain)
						 : plain;
		scopes = add_scope(arena, scopes, &scope);
	}
	return plain;
}

const char *die_scoped_name(struct debug_info *info, Dwarf_Die die)
{
	const char *name = die_linkage_name(&die);

	if (!name || name != dwarf_diename(&die))
		return name;
	for (unsigned i = 0; i < MAX_NESTING; i++)
		if (!die_follow(&die, DW_AT_abstract_origin) &&
		    !die_follow(&die, DW_AT_specification))
			break;

	const char **known = derived_names_insert(&info->scoped, (uintptr_t)die.addr);

	if (known && !*known)
		*known = scoped_name(&info->arena, &die, name);
	return known && *known ? *known : name;
}
