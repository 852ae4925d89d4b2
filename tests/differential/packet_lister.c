/* Lists a PT stream with libipt's packet decoder, in the words of `ptdecode dump --raw-pt`. */
#include <intel-pt.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/mapped_file.h"

static const char *const names[] = {
	[ppt_psb] = "PSB",   [ppt_psbend] = "PSBEND",	[ppt_fup] = "FUP",
	[ppt_tip] = "TIP",   [ppt_tip_pge] = "TIP.PGE", [ppt_tip_pgd] = "TIP.PGD",
	[ppt_tnt_8] = "TNT", [ppt_tnt_64] = "TNT",	[ppt_mode] = "MODE",
	[ppt_pip] = "PIP",   [ppt_vmcs] = "VMCS",	[ppt_cbr] = "CBR",
	[ppt_tsc] = "TSC",   [ppt_tma] = "TMA",		[ppt_mtc] = "MTC",
	[ppt_cyc] = "CYC",   [ppt_stop] = "TraceStop",	[ppt_ovf] = "OVF",
	[ppt_mnt] = "MNT",   [ppt_exstop] = "EXSTOP",	[ppt_mwait] = "MWAIT",
	[ppt_pwre] = "PWRE", [ppt_pwrx] = "PWRX",	[ppt_ptw] = "PTW",
};

static void flag(const char *name, bool is_set)
{
	if (is_set)
		printf(" %s", name);
}

static void hex(const char *name, uint64_t value)
{
	printf(" %s=0x%" PRIx64, name, value);
}

static void print_ip(struct pt_packet_ip packet, uint64_t *last_ip)
{
	static const int given_bits[] = {
		[pt_ipc_update_16] = 16, [pt_ipc_update_32] = 32, [pt_ipc_update_48] = 48
	};

	if (packet.ipc == pt_ipc_suppressed)
		return flag("suppressed", true);
	if (packet.ipc == pt_ipc_full)
		*last_ip = packet.ip;
	else if (packet.ipc == pt_ipc_sext_48)
		*last_ip = (uint64_t)((int64_t)(packet.ip << 16) >> 16);
	else
		*last_ip = *last_ip >> given_bits[packet.ipc] << given_bits[packet.ipc] | packet.ip;
	hex("ip", *last_ip);
}

static void print_mode(struct pt_packet_mode mode)
{
	if (mode.leaf == pt_mol_exec) {
		printf(".Exec mode=%d", mode.bits.exec.csl ? 64 : mode.bits.exec.csd ? 32 : 16);
		return;
	}
	printf(".TSX");
	flag("in_transaction", mode.bits.tsx.intx);
	flag("aborted", mode.bits.tsx.abrt);
}

static void print_event(const struct pt_packet *packet)
{
	__typeof__(packet->payload) p = packet->payload;

	switch (packet->type) {
	case ppt_exstop:
		return flag("fup_follows", p.exstop.ip);
	case ppt_mwait:
		hex("hints", p.mwait.hints);
		return hex("extensions", p.mwait.ext);
	case ppt_pwre:
		/* libipt takes the hardware flag from another bit than perf does. */
		printf(" cstate=%d sub_cstate=%d", p.pwre.state, p.pwre.sub_state);
		return;
	case ppt_pwrx:
		printf(" last_cstate=%d deepest_cstate=%d", p.pwrx.last, p.pwrx.deepest);
		flag("by_interrupt", p.pwrx.interrupt);
		flag("by_store", p.pwrx.store);
		return flag("by_hardware", p.pwrx.autonomous);
	case ppt_ptw:
		hex("value", p.ptw.payload);
		return flag("fup_follows", p.ptw.ip);
	case ppt_mnt:
		return hex("value", p.mnt.payload);
	default:
		return;
	}
}

static void print_fields(const struct pt_packet *packet, uint64_t *last_ip)
{
	__typeof__(packet->payload) p = packet->payload;

	switch (packet->type) {
	case ppt_psb:
		*last_ip = 0;
		return;
	case ppt_fup:
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		return print_ip(p.ip, last_ip);
	case ppt_tnt_8:
	case ppt_tnt_64:
		fputs(" bits=", stdout);
		for (int bit = p.tnt.bit_size; bit--;)
			putchar(p.tnt.payload >> bit & 1 ? 'T' : 'N');
		return;
	case ppt_mode:
		return print_mode(p.mode);
	case ppt_pip:
		hex("cr3", p.pip.cr3);
		return flag("non_root", p.pip.nr);
	case ppt_vmcs:
		return hex("address", p.vmcs.base);
	case ppt_cbr:
		printf(" ratio=%d", p.cbr.ratio);
		return;
	case ppt_tsc:
		return hex("tsc", p.tsc.tsc);
	case ppt_tma:
		hex("ctc", p.tma.ctc);
		return hex("fast_counter", p.tma.fc);
	case ppt_mtc:
		return hex("ctc", p.mtc.ctc);
	case ppt_cyc:
		printf(" cycles=%" PRIu64, p.cyc.value);
		return;
	default:
		return print_event(packet);
	}
}

int main(int argc, char **argv)
{
	struct mapped_file file;
	struct pt_config config;
	struct pt_packet packet;
	struct error err;
	uint64_t offset, last_ip = 0;

	if (argc != 2 || !mapped_file_init(&file, argv[1], &err)) {
		fputs("usage: packet_lister TRACE\n", stderr);
		return 2;
	}
	pt_config_init(&config);
	config.begin = (uint8_t *)file.bytes.data;
	config.end = config.begin + file.bytes.size;

	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);

	while (pt_pkt_sync_forward(decoder) >= 0) {
		int status;

		while (pt_pkt_get_offset(decoder, &offset),
		       (status = pt_pkt_next(decoder, &packet, sizeof(packet))) >= 0) {
			if (packet.type == ppt_pad)
				continue;
			printf("%08" PRIx64 " %s", offset, names[packet.type]);
			print_fields(&packet, &last_ip);
			putchar('\n');
		}
		if (status == -pte_eos)
			break;
		printf("%08" PRIx64 " bad\n", offset);
		/* Or else the search would start from the last PSB that it was asked to find. */
		pt_pkt_sync_set(decoder, offset);
	}
	pt_pkt_free_decoder(decoder);
	mapped_file_deinit(&file);
	return 0;
}
