# Installing, and the two kinds of release.

VERSION := $(shell sed -n 's/.*PTDECODE_VERSION "\(.*\)"/\1/p' base/version.h)
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASH_COMPLETIONS ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions
LIBRARY_FILE := libptdecode.so.$(VERSION)
EXAMPLES := $(wildcard man/examples/*.c man/examples/*.py)
SCHEMAS := $(wildcard man/schemas/*.json)

# Runs $(1) with the mode, source and destination of each file. For a mode, `link` makes a link,
# and `filled` fills in a template.
define for_each_installed
$(call $(1),755,$(PROGRAM),$(BINDIR)/ptdecode)
$(if $(IS_STATIC),,$(call for_each_of_library,$(1)))
$(call $(1),644,cmd/install/completion.bash,$(BASH_COMPLETIONS)/ptdecode)
$(call $(1),644,cmd/install/completion.zsh,$(ZSH_COMPLETIONS)/_ptdecode)
$(foreach f,$(PAGES),$(call $(1),644,$f,$(MANDIR)/man$(subst .,,$(suffix $f))/$(notdir $f)))
$(foreach f,$(SCHEMAS),$(call $(1),644,$f,$(DATADIR)/ptdecode/schemas/$(notdir $f)))
endef

define for_each_of_library
$(call $(1),644,$(LIBRARY),$(LIBDIR)/$(LIBRARY_FILE))
$(call $(1),link,$(LIBRARY_FILE),$(LIBDIR)/$(SONAME))
$(call $(1),link,$(SONAME),$(LIBDIR)/libptdecode.so)
$(call $(1),644,decoder/ptdecode.h,$(INCLUDEDIR)/ptdecode.h)
$(call $(1),filled,cmd/install/libptdecode.pc.in,$(LIBDIR)/pkgconfig/libptdecode.pc)
$(foreach f,$(EXAMPLES),$(call $(1),644,$f,$(DATADIR)/ptdecode/examples/$(notdir $f)))
endef

copy_link = ln -sf $(2)
copy_filled = sed 's|@VERSION@|$(VERSION)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' $(2) | \
	install -D -m 644 /dev/stdin

define copy_file
$(or $(copy_$(1)),install -D -m $(1) $(2)) '$(DESTDIR)$(3)'

endef

define remove_file
rm -f '$(DESTDIR)$(3)'

endef

.PHONY: install uninstall dist deb

install: all $(PAGES)
	$(call for_each_installed,copy_file)

uninstall:
	$(call for_each_installed,remove_file)
	rmdir $(foreach f,/schemas /examples /,'$(DESTDIR)$(DATADIR)/ptdecode$f') 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=ptdecode-$(VERSION)/ -o $(BUILD)/ptdecode-$(VERSION).tar.gz HEAD

deb: all $(PAGES)
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/ptdecode PREFIX=/usr \
		LIBDIR=/usr/lib/$(shell dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	cmd/install/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
