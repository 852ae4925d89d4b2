# Completion for bash. It reads the program's help, which comes from the option tables.

_ptdecode() {
	local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]}
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}
	local choices='' value=FILE help

	# bash makes three words of --name=value.
	if [[ $word == = ]]; then
		word=
	elif [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		choices=$("$program" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
		((COMP_CWORD > 1)) || choices+=' help --help --version'
	else
		help=$("$program" help "$command" 2>/dev/null | grep -E '^  (-., |    )--')
		if [[ $word == -* ]]; then
			choices="--help $(sed -E 's/^.{6}(--[a-z0-9-]+).*/\1/' <<<"$help")"
		elif [[ $option =~ ^-[a-zA-Z0-9-]+$ ]]; then
			value=$(sed -nE "s/^  ($option, --[a-z0-9-]+|.{4}$option) ([^ ]+).*/\2/p" <<<"$help")
		fi
	fi
	# For these, the complaint about a wrong value lists the right ones.
	if [[ $value =~ ^(KEYS|NAME|STYLE|WHAT)$ ]]; then
		choices=$("$program" "$command" "$option" '?' 2>&1 |
			sed -nE 's/,| n?or\b//g; s/.*(; use|is neither) //p')
		[[ $word == *,* ]] && choices=${word%,*},${choices// / ${word%,*},}
	fi

	case ${choices:+words}:${value:-FILE} in
	words:*) mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word") ;;
	:DIR) mapfile -t COMPREPLY < <(compgen -d -- "$word") ;;
	:*FILE* | :TRACE | :LIST) mapfile -t COMPREPLY < <(compgen -f -- "$word") ;;
	*) COMPREPLY=() ;;
	esac
	[[ $choices ]] || compopt -o filenames 2>/dev/null || true
}

complete -F _ptdecode ptdecode
