# The cases, each with the workloads of tests/ptgen/record that it replays and ptgen's options.
small_case = $(call ptgen_case,SMALL_CASES,$1,$2,$3)
big_case = $(call ptgen_case,BIG_CASES,$1,$2,$3)

THREE = sort ls perl
FOUR = sort ls perl sqlite
BUSY = --cpus 2 --slice 100 --irq 40 --chunk 32
HECTIC = --cpus 3 --slice 10 --irq 10 --chunk 32
KERNEL = --kernel $(PTGEN)/vmlinux

$(call small_case,single,sqlite,)
$(call small_case,multi,$(THREE),--seed 2 $(BUSY))
$(call small_case,task-switch,$(THREE),--seed 3 $(BUSY) --task-switch)
$(call small_case,threads,gzip gzip-fast gzip-best,--seed 4 $(BUSY) --threads)
$(call small_case,cyc,$(THREE),--seed 5 $(BUSY) --cyc)
$(call small_case,noretcomp,$(THREE),--seed 6 $(BUSY) --noretcomp)
$(call small_case,dense,$(THREE),--seed 7 $(BUSY) --dense --psb-period 0)
$(call small_case,per-thread,$(THREE),--seed 8 $(BUSY) --per-thread)
$(call small_case,overflow,$(THREE),--seed 9 $(BUSY) --ovf 50)
$(call small_case,snapshot,$(THREE),--seed 10 $(BUSY) --snapshot --psb-period 1)
$(call small_case,kernel,$(FOUR),--seed 11 $(HECTIC) $(KERNEL) --limit 1200000)
$(call small_case,kernel-damaged,$(FOUR),--seed 11 $(HECTIC) $(KERNEL) --limit 1200000 --damage 1)
$(call small_case,kernel-cyc,$(FOUR),--seed 12 $(HECTIC) $(KERNEL) --limit 1200000 --cyc)

$(call small_case,real-threads,threads,--seed 13 $(HECTIC))
$(call small_case,fork-exec,fork_exec,--seed 14 $(HECTIC))
$(call small_case,dlclose,dlclose,--seed 15 $(HECTIC))
$(call small_case,kernel-real-threads,threads,--seed 13 $(HECTIC) $(KERNEL))
$(call small_case,kernel-fork-exec,fork_exec,--seed 14 $(HECTIC) $(KERNEL))
$(call small_case,kernel-dlclose,dlclose,--seed 15 $(HECTIC) $(KERNEL))

$(call small_case,jit,jit,--seed 20 $(HECTIC))
$(call small_case,unwinding,unwinding,--seed 16 $(HECTIC) --checkpoint checkpoint)
$(call small_case,exceptions,exceptions,--seed 17 $(HECTIC) --checkpoint checkpoint)

$(call small_case,lbr16,$(FOUR),--seed 18 $(HECTIC) --lbr 16)
$(call small_case,lbr32,$(FOUR),--seed 19 $(HECTIC) --lbr 32)

# At most one program of a case may be at a fixed address, or its raw images would overlap.
MIX = big-gzip big-cc1 big-sqlite big-perl
SPREAD = --cpus 4 --slice 1000

$(call big_case,tight,big-gzip,--seed 21)
$(call big_case,interp,big-python,--seed 22)
$(call big_case,interp-x10,big-python,--seed 22 --repeat 10)
$(call big_case,wide,big-cc1,--seed 23 --limit 500000000)
$(call big_case,mix,$(MIX),--seed 24 $(SPREAD) --limit 75000000)
$(call big_case,kernel-mix,$(MIX),--seed 25 $(SPREAD) --limit 75000000 $(KERNEL))
$(call big_case,cyc-mix,$(MIX),--seed 24 $(SPREAD) --limit 75000000 --cyc)

# Twenty of each program, so that tasks wait for a CPU and migrate.
CROWD = $(foreach copy,$(shell seq 20),$(MIX))
$(call big_case,cpus64,$(CROWD),--seed 27 --cpus 64 --slice 300 --limit 5000000)

# Ten billion instructions, for `ptdecode view`. cc1 would be at the same address as python3.
LONG = $(foreach copy,1 2 3,big-gzip big-python big-sqlite big-perl)
$(call big_case,long,$(LONG),--seed 31 --cpus 8 --slice 1000 --repeat 20 --limit 850000000)

# The decoder was not tuned on these.
UNTUNED = big-shapes big-xz big-bash
$(call big_case,virtual,big-shapes,--seed 28 --limit 200000000)
$(call big_case,xz,big-xz,--seed 29 --limit 200000000)
$(call big_case,shell,big-bash,--seed 30 --limit 200000000)

# Debian's programs have no DWARF, so this one traces ptdecode.
$(call big_case,self,big-ptdecode,--seed 26 --limit 500000000)
$(PTGEN)/logs/big-ptdecode.log: | $(PROGRAM)

# Short enough for perf to print every branch.
$(call big_case,tight-short,big-gzip,--seed 21 --limit 40000000)
$(call big_case,interp-short,big-python,--seed 22 --limit 40000000)
$(call big_case,wide-short,big-cc1,--seed 23 --limit 40000000)
$(call big_case,mix-short,$(MIX),--seed 24 $(SPREAD) --limit 10000000)

# These logs take a gigabyte, so make deletes them when it is done.
.INTERMEDIATE: $(patsubst %,$(PTGEN)/logs/%.log,$(MIX) $(UNTUNED) big-python big-ptdecode)
