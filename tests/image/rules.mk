TEST_TOOLS += $(BUILD)/tests/image/symbolize

$(BUILD)/tests/image/symbolize: %: %.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

TEST_TOOLS += $(BUILD)/tests/image/loopback.so

$(BUILD)/tests/image/loopback.so: tests/image/loopback.c
	@mkdir -p $(@D)
	$(call say,CC  )$(CC) -D_GNU_SOURCE $(WARNINGS) -shared -fPIC -o $@ $<

# Tiny binaries for tests/unit/image. clang and lld make them for any machine on any other.
IMAGE_DIR := $(BUILD)/tests/image/fixtures
IMAGE_CC = clang --target=x86_64-linux-gnu -nostdlib -fuse-ld=lld -static -Wl,-e,0 \
	-Wl,--build-id=0x1111111111111111111111111111111111111111

IMAGE_SHAPES := shapes shapes-rebuilt shapes-short-id shapes-shared shapes-i386 shapes-big-endian
IMAGE_KERNELS := vmlinux kcore snd-pcm.ko
IMAGE_INLINES := inlines inlines-debug-frame
IMAGE_GO := go-1.16 go-1.16-pie go-1.18-i386 go-1.20-pie go-unknown go-still

$(IMAGE_DIR)/shapes: IMAGE_FLAGS = -Wl,-Ttext=0x401000
$(IMAGE_DIR)/shapes-rebuilt: IMAGE_FLAGS = -Wl,--build-id=0x2222222222222222222222222222222222222222
$(IMAGE_DIR)/shapes-short-id: IMAGE_FLAGS = -Wl,--build-id=0x3333333333333333
$(IMAGE_DIR)/shapes-shared: IMAGE_FLAGS = -shared -s -Wl,-Ttext=0x401000
$(IMAGE_DIR)/shapes-i386: IMAGE_FLAGS = --target=i386-linux-gnu -Wl,-Ttext=0x401000
$(IMAGE_DIR)/shapes-big-endian: IMAGE_FLAGS = --target=powerpc64-linux-gnu -Wl,-Ttext=0x401000
$(IMAGE_DIR)/vmlinux: IMAGE_FLAGS = -Wl,-Ttext=0xffffffff81000000
$(IMAGE_DIR)/kcore: IMAGE_FLAGS = -DPATCHED -s -Wl,-Ttext=0xffffffff9a000000,--build-id=none
$(IMAGE_DIR)/snd-pcm.ko: IMAGE_FLAGS = -r
$(IMAGE_DIR)/inlines: IMAGE_FLAGS = -O1 -g
$(IMAGE_DIR)/inlines-debug-frame: IMAGE_FLAGS = -O1 -g -fno-asynchronous-unwind-tables
$(IMAGE_DIR)/go-1.16: IMAGE_FLAGS = -s -DMAGIC=0xfffffffa
$(IMAGE_DIR)/go-1.16-pie: IMAGE_FLAGS = -s -DMAGIC=0xfffffffa -Wl,-pie
$(IMAGE_DIR)/go-1.18-i386: IMAGE_FLAGS = -s -DMAGIC=0xfffffff0 --target=i386-linux-gnu
$(IMAGE_DIR)/go-1.20-pie: IMAGE_FLAGS = -s -DMAGIC=0xfffffff1 -Wl,-pie
$(IMAGE_DIR)/go-unknown: IMAGE_FLAGS = -s -DMAGIC=0xfffffff2
$(IMAGE_DIR)/go-still: IMAGE_FLAGS = -s -DMAGIC=0xfffffff1 -DSTANDS_STILL

$(IMAGE_SHAPES:%=$(IMAGE_DIR)/%): tests/image/shapes.S
$(IMAGE_KERNELS:%=$(IMAGE_DIR)/%): tests/image/kernel.S
$(IMAGE_INLINES:%=$(IMAGE_DIR)/%): tests/image/inlines.c
$(IMAGE_GO:%=$(IMAGE_DIR)/%): tests/image/go_table.S

IMAGE_FIXTURES := $(addprefix $(IMAGE_DIR)/,$(IMAGE_SHAPES) $(IMAGE_KERNELS) $(IMAGE_INLINES) $(IMAGE_GO))

$(IMAGE_FIXTURES):
	@mkdir -p $(@D)
	$(call say,CC  )$(IMAGE_CC) $(IMAGE_FLAGS) -o $@ $^

$(filter $(BUILD)/tests/unit/image/%,$(UNIT_TESTS)): | $(IMAGE_FIXTURES)
