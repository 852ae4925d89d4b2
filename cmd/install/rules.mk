# Installing, and the two kinds of release.

VERSION := $(shell sed -n 's/.*PTDECODE_VERSION "\(.*\)"/\1/p' base/version.h)
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASH_COMPLETIONS ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions
SCHEMAS := $(wildcard man/schemas/*.json)

# Runs $(1) with the mode, source and destination of each file.
define for_each_installed
$(call $(1),755,$(PROGRAM),$(BINDIR)/ptdecode)
$(call $(1),644,cmd/install/completion.bash,$(BASH_COMPLETIONS)/ptdecode)
$(call $(1),644,cmd/install/completion.zsh,$(ZSH_COMPLETIONS)/_ptdecode)
$(foreach f,$(PAGES),$(call $(1),644,$f,$(MANDIR)/man$(subst .,,$(suffix $f))/$(notdir $f)))
$(foreach f,$(SCHEMAS),$(call $(1),644,$f,$(DATADIR)/ptdecode/schemas/$(notdir $f)))
endef

define copy_file
install -D -m $(1) $(2) '$(DESTDIR)$(3)'

endef

define remove_file
rm -f '$(DESTDIR)$(3)'

endef

.PHONY: install uninstall dist deb

install: $(PROGRAM) $(PAGES)
	$(call for_each_installed,copy_file)

uninstall:
	$(call for_each_installed,remove_file)
	rmdir '$(DESTDIR)$(DATADIR)/ptdecode/schemas' '$(DESTDIR)$(DATADIR)/ptdecode' 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=ptdecode-$(VERSION)/ -o $(BUILD)/ptdecode-$(VERSION).tar.gz HEAD

deb: $(PROGRAM) $(PAGES)
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/ptdecode PREFIX=/usr \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	cmd/install/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
