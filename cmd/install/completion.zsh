#compdef ptdecode
# Completion for zsh. It reads the program's help, which comes from the option tables.

local program=${~words[1]} line action about
local -a names specs match mbegin mend
local MATCH MBEGIN MEND

if (( CURRENT == 2 )) || [[ $words[2] == help ]]; then
	names=(${(f)"$($program --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) +/\1:/p')"})
	_describe command names
	return
fi

# The description of a long option is on the next line.
for line in ${(f)"$($program help $words[2] 2>/dev/null | sed -zE 's/\n {20,}/  /g')"}; do
	[[ $line =~ '^  (-.)?,? +(--[a-z0-9-]+)(\[[^ ]*| [^ ]+)?  +(.*)' ]] || continue
	about="[${${match[4]//\[/(}//\]/)}]"
	case $match[3] in
	' DIR') action='_files -/' ;;
	*FILE* | ' TRACE' | ' LIST') action=_files ;;
	# For these, the complaint about a wrong value lists the right ones.
	' KEYS' | ' NAME' | ' STYLE' | ' WHAT')
		action=$($program $words[2] $match[2] '?' 2>&1 | sed -nE 's/,| n?or\b//g; s/.*(; use|is neither) //p')
		[[ $match[3] == ' KEYS' ]] && action="_values -s , key $action" || action="($action)"
		;;
	*) action=' ' ;;
	esac
	case $match[3] in
	'') specs+=(${match[1]:+"$match[1]$about"} "$match[2]$about") ;;
	'['*) specs+=("$match[2]=-${about}::value: ") ;;
	*) specs+=(${match[1]:+"*$match[1]+${about}:value:$action"} "*$match[2]=${about}:value:$action") ;;
	esac
done
shift words
(( CURRENT-- ))
_arguments -s -S $specs '--help[list the options]' '*:recording:_files'
