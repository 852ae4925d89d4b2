#!/usr/bin/env bats
# ptdecode as built with a newer elfutils than Debian 12 has.
load ../cli/common
load ../cli/debug-info

PATH=$BUILD/variant/elfutils:$PATH

# package_units TOOL COMPILER VERSION
package_units() {
	expect_from "$2" -gdwarf-"$3"
	build_units "$2" -gdwarf-"$3" -gsplit-dwarf
	"$1" -e app -o app.dwp
	rm ./*.dwo
}

@test "the packages of dwp and llvm-dwp are read" {
	package_units dwp g++ 4
	has_all_sources
	package_units llvm-dwp-14 clang++ 5
	has_all_sources
	compress zstd app app.dwp
	has_all_sources
}

@test "a package is read from --binary, and from a bundle that an older elfutils packed" {
	package_units llvm-dwp-14 clang++ 5
	sample_app
	"$BUILD/ptdecode" pack -o bundle
	mkdir away
	mv app.dwp away
	has_all_sources bundle
	sources
	grep 'pass it, or the .dwp package, with --binary' warnings
	has_all_sources --binary away/app.dwp
}

@test "a package of another build is not used" {
	package_units llvm-dwp-14 clang++ 5
	build_units clang++ -gdwarf-5 -gsplit-dwarf -fno-inline-functions
	rm ./*.dwo
	sources
	grep 'app.dwp is of another build' warnings
}

@test "zstd sections and -gsplit-dwarf=single are read as with the older one" {
	expect_from clang++ -g
	build_units clang++ -g -gsplit-dwarf=single
	compress zstd app ./*.o
	has_all_sources
}
